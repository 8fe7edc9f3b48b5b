import { useMemo, useState } from "react";
import { Icon } from "../icon.tsx";
import type { Selecting } from "../parts.tsx";
import { Empty, KIND_NAMES } from "../parts.tsx";
import { Canvas } from "./canvas.tsx";
import { type Folding, fold, type Item } from "./fold.ts";

const EXPLAINED = ["merge", "refine", "tool", "judge", "code"] as const;

interface Props extends Selecting {
  /** A word to put on some cards, by their ids. */
  readonly marks?: ReadonlyMap<string, string>;
  /** The thought that an edit is about, which is kept in view. */
  readonly changed?: string;
}

/** The graph of thoughts, with what folds it. */
export function Graph({ run, selected, onSelect, marks, changed }: Props) {
  const { cards, summary, status } = run;
  const [folding, setFolding] = useState<Folding>({ judges: false, chosen: new Map() });

  const { items, foldable } = useMemo(() => {
    const needed = new Set([selected, changed].filter((id) => id !== undefined));
    return fold(cards, summary?.thought, folding, needed);
  }, [cards, summary, folding, selected, changed]);
  if (items.length === 0) return <Empty title={status === "running" ? "Starting…" : "No thought was stored"} />;

  function press({ id, group, folded }: Item): void {
    if (group) setFolding({ ...folding, chosen: new Map(folding.chosen).set(group.id, !folded) });
    else onSelect(id);
  }

  const judges = cards.filter(({ kind }) => kind === "judge").length;
  const anyFolded = items.some(({ folded }) => folded);
  return (
    <Canvas
      items={items}
      selected={selected}
      answer={summary?.thought}
      focus={selected ?? changed ?? (status === "running" ? items.at(-1)?.id : summary?.thought)}
      marks={marks}
      onPress={press}
      onSelect={onSelect}
    >
      <Legend items={items} />
      {judges > 0 && (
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
        <button type="button" onClick={() => setFolding({ ...folding, all: !anyFolded, chosen: new Map() })}>
          <Icon name="stack" />
          {anyFolded ? "Unfold all" : "Fold all"}
        </button>
      )}
    </Canvas>
  );
}

/** Explains only what this graph has. */
function Legend({ items }: { items: readonly Item[] }) {
  const has = (test: (item: Item) => boolean) => items.some(test);
  const lost = ["pruned", "outvoted", "failed"].filter((word) => has(({ standing }) => standing === word));
  return (
    <ul className="legend" aria-label="Legend">
      {has(({ standing }) => standing === "winning") && <li className="key-lit">Leads to the answer</li>}
      {lost.length > 0 && <li className="key-dim">{lost.join(", ").replace(/^./, (first) => first.toUpperCase())}</li>}
      {has(({ score }) => score !== undefined) && (
        <li>
          <Icon name="star" /> Score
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
