import { money, plural, quantity } from "../../eval/format.ts";
import { useNow } from "./hooks.ts";
import { Icon } from "./icon.tsx";
import { useKeptScroll } from "./kept.ts";
import { mostAtOnce, type Track, ticksUpTo, tracksOf } from "./lanes.ts";
import type { Selecting } from "./parts.tsx";
import { Empty, timeText } from "./parts.tsx";
import { snapshot } from "./source.ts";

const LANE = 14;
const TALLEST = 100;

export function Timeline({ run, selected, onSelect }: Selecting) {
  const isLive = run.status === "running" && !snapshot;
  const now = useNow(isLive) - run.began;
  const scroller = useKeptScroll("timeline");
  const last = run.spans.reduce((latest, { start, end = start }) => Math.max(latest, end), 1);
  const length = isLive ? Math.max(now, last) : last;
  const tracks = tracksOf(run.spans, length);
  if (tracks.length + run.unused.length === 0)
    return <Empty title={isLive ? "No call yet" : "This run made no call"} />;

  const bars = tracks.flatMap((track) => track.bars);
  const rows = [...tracks.filter(({ kind }) => kind !== "tool"), ...run.unused];
  const sum = (amount: (row: (typeof rows)[number]) => number) => rows.reduce((total, row) => total + amount(row), 0);
  const busy = tracks.reduce((sum, { ms }) => sum + ms, 0);
  const ticks = ticksUpTo(length);
  const share = (ms: number) => `${(100 * ms) / length}%`;

  function barsOf({ bars, lanes, kind }: Track) {
    const lane = Math.min(LANE, TALLEST / lanes);
    return (
      <div className={`lanes kind-${kind}`} style={{ height: lanes * lane }}>
        {ticks.map((tick) => (
          <span key={tick} className="rule" style={{ left: share(tick) }} />
        ))}
        {bars.map(({ span, end, lane: row }, i) => (
          <button
            // biome-ignore lint/suspicious/noArrayIndexKey: a call in flight has no thought to go by.
            key={i}
            type="button"
            className={`span${span.stored ? " stored" : ""}${span.end === undefined ? " unfinished" : span.replied || kind === "tool" ? "" : " lost"}`}
            style={{ left: share(span.start), width: share(end - span.start), top: row * lane, height: lane * 0.75 }}
            title={`${span.step}: ${span.stored ? "from the store" : timeText((end - span.start) / 1000)}`}
            aria-pressed={span.thought !== undefined && span.thought === selected}
            disabled={span.thought === undefined}
            onClick={() => onSelect(span.thought)}
          />
        ))}
      </div>
    );
  }

  return (
    <div ref={scroller} className="pane timeline">
      <p className="muted">
        The latest attempt's calls took <b>{timeText(length / 1000)}</b>, with up to <b>{quantity(mostAtOnce(bars))}</b>{" "}
        under way at once. A bar runs from request to reply, so it includes any wait for the model. A hollow bar is a
        reply from the store, and a red one a call that got none.
      </p>
      <table>
        <thead>
          <tr>
            <th className="column-step">Step</th>
            <th className="axis">
              {ticks.map((tick) => (
                <span key={tick} style={{ left: share(tick) }}>
                  {length < 1000 ? `${tick} ms` : `${quantity(tick / 1000)} s`}
                </span>
              ))}
            </th>
            {["Calls", "Call time", "Tokens", "Cost"].map((name) => (
              <th key={name} className={name === "Call time" ? "figure column-share" : "figure"}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {tracks.map((track) => (
            <tr key={`${track.kind} ${track.step}`}>
              <th className={`clip kind-${track.kind}`} title={track.step}>
                <Icon name={track.kind} /> {track.step}
              </th>
              <td>{barsOf(track)}</td>
              <td className="figure">
                {track.kind === "tool" ? (
                  <span className="muted">{plural(track.bars.length, "use")}</span>
                ) : (
                  quantity(track.calls)
                )}
              </td>
              <td className="figure">
                {timeText(track.ms / 1000)}
                <small>{busy > 0 && `${Math.round((100 * track.ms) / busy)}%`}</small>
              </td>
              {track.kind === "tool" ? <td colSpan={2} /> : <Spending {...track} />}
            </tr>
          ))}
          {run.unused.map((row) => (
            <tr key={row.name}>
              <th>{row.name}</th>
              <td className="muted">Paid for, and not used in this attempt</td>
              <td className="figure">{quantity(row.calls)}</td>
              <td />
              <Spending {...row} />
            </tr>
          ))}
        </tbody>
        <tfoot>
          <tr className="strong">
            <th colSpan={2}>All model calls</th>
            <td className="figure">{quantity(sum(({ calls }) => calls))}</td>
            <td />
            <Spending
              tokens={sum(({ tokens }) => tokens)}
              costUsd={rows.some(({ costUsd }) => costUsd === null) ? null : sum(({ costUsd }) => costUsd ?? 0)}
            />
          </tr>
        </tfoot>
      </table>
    </div>
  );
}

function Spending({ tokens, costUsd }: Pick<Track, "tokens" | "costUsd">) {
  return (
    <>
      <td className="figure">{quantity(tokens)}</td>
      <td className="figure">{costUsd === null ? "unknown" : money(costUsd)}</td>
    </>
  );
}
