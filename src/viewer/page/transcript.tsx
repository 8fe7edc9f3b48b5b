import type { Line } from "../api.ts";
import { Icon, type IconName } from "./icon.tsx";
import { useKeptScroll } from "./kept.ts";
import type { Selecting } from "./parts.tsx";
import { Verbatim } from "./parts.tsx";

const ICONS: Readonly<Record<Line["role"], IconName>> = {
  Thought: "generate",
  Action: "tool",
  Observation: "search",
  Answer: "done",
  Waiting: "pause",
  Stopped: "stop",
};

export function Transcript({ run: { episodes, summary }, selected, onSelect }: Selecting) {
  const evidence = summary?.evidence ?? [];
  // What an agent saw may have had advice added after it.
  const isEvidence = ({ role, text, fault }: Line) =>
    role === "Observation" && !fault && evidence.some(({ observation }) => text.startsWith(observation));
  return (
    <div ref={useKeptScroll("transcript")} className="pane">
      <div className="transcript">
        {episodes.map((lines, number) => (
          <section key={lines[0]?.thought}>
            {episodes.length > 1 && <h2>Episode {number + 1}</h2>}
            <ol>
              {lines.map((line, i) => (
                <li
                  // biome-ignore lint/suspicious/noArrayIndexKey: one thought can give several lines of one role.
                  key={i}
                  className={`line line-${line.role.toLowerCase()}`}
                  data-selected={line.thought === selected}
                >
                  <button type="button" className="quiet" onClick={() => onSelect(line.thought)}>
                    <Icon name={ICONS[line.role]} />
                    {line.role}
                  </button>
                  <div className="said">
                    {line.of && <p className="clip mono muted result-of">{line.of}</p>}
                    <Verbatim text={line.text} mono={line.role === "Action"} />
                  </div>
                  <span>
                    {line.edited && <span className="tag person">by a person</span>}
                    {line.fault && <span className="tag warn">no result</span>}
                    {isEvidence(line) && <span className="tag good">evidence</span>}
                  </span>
                </li>
              ))}
            </ol>
          </section>
        ))}
      </div>
    </div>
  );
}
