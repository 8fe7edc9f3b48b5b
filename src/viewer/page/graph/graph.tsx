import { useMemo } from "react";
import { provisionalName } from "../../text.ts";
import { Icon } from "../icon.tsx";
import { useKept } from "../kept.ts";
import type { Selecting } from "../parts.tsx";
import { Empty, KIND_NAMES } from "../parts.tsx";
import { Canvas } from "./canvas.tsx";
import { type Folding, fold, type Item } from "./fold.ts";

const EXPLAINED = ["merge", "refine", "tool", "judge", "code"] as const;
const UNTOUCHED: Folding = { judges: false, chosen: {} };

interface Props extends Selecting {
  /** A word to put on some cards, by their ids. */
  readonly marks?: ReadonlyMap<string, string>;
  /** The thought that an edit is about, which is kept in view. */
  readonly changed?: string;
}

/** The graph of thoughts, with what folds it. */
export function Graph({ run, selected, onSelect, marks, changed }: Props) {
  const { cards, summary, status } = run;
  const name = `${run.runId} ${changed ?? ""}`;
  const provisional = summary?.thought === undefined ? undefined : provisionalName(status, summary.accepted);
  const [folding, setFolding] = useKept(`folding ${name}`, UNTOUCHED);

  const { items, foldable } = useMemo(() => {
    const needed = new Set([selected, changed].filter((id) => id !== undefined));
    return fold(cards, summary?.thought, folding, needed);
  }, [cards, summary, folding, selected, changed]);
  if (items.length === 0) return <Empty title={status === "running" ? "Starting…" : "No thought was stored"} />;

  function press({ id, group, folded }: Item): void {
    if (group) setFolding({ ...folding, chosen: { ...folding.chosen, [group.id]: !folded } });
    else onSelect(id);
  }

  const judges = run.spans.filter(({ kind, replied }) => kind === "judge" && replied).length;
  const anyFolded = items.some(({ folded }) => folded);
  return (
    <Canvas
      name={name}
      provisional={provisional}
      items={items}
      selected={selected}
      answer={summary?.thought}
      focus={selected ?? changed ?? (status === "running" ? items.at(-1)?.id : summary?.thought)}
      marks={marks}
      onPress={press}
      onSelect={onSelect}
    >
      <Legend items={items} isFinal={!provisional} />
      {cards.some(({ kind }) => kind === "judge") && (
        <button
          type="button"
          aria-pressed={folding.judges}
          onClick={() => setFolding({ ...folding, judges: !folding.judges })}
        >
          <Icon name="judge" />
          Judges' calls <span className="count">{judges}</span>
        </button>
      )}
      {foldable && (
        <button type="button" onClick={() => setFolding({ ...folding, all: !anyFolded, chosen: {} })}>
          <Icon name="stack" />
          {anyFolded ? "Unfold all" : "Fold all"}
        </button>
      )}
    </Canvas>
  );
}

/** Explains only what this graph has. */
function Legend({ items, isFinal }: { items: readonly Item[]; isFinal: boolean }) {
  const has = (test: (item: Item) => boolean) => items.some(test);
  const lost = ["pruned", "outvoted", "failed", "stopped"].filter((word) => has(({ standing }) => standing === word));
  return (
    <ul className="legend" aria-label="Legend">
      {has(({ standing }) => standing === "winning") && (
        <li className="key-lit">Leads to the {isFinal ? "answer" : "provisional answer"}</li>
      )}
      {lost.length > 0 && <li className="key-dim">{lost.join(", ").replace(/^./, (first) => first.toUpperCase())}</li>}
      {has(({ standing }) => standing === "waiting") && (
        <li>
          <Icon name="pause" /> Waits for approval
        </li>
      )}
      {EXPLAINED.filter((kind) => has((item) => item.kind === kind && !item.group)).map((kind) => (
        <li key={kind} className={`kind-${kind}`}>
          <Icon name={kind} /> {KIND_NAMES[kind]}
        </li>
      ))}
    </ul>
  );
}
