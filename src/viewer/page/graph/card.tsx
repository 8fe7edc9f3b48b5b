import { plural, quantity } from "../../../eval/format.ts";
import { Icon } from "../icon.tsx";
import { KIND_NAMES, Tally } from "../parts.tsx";
import { lookOf } from "./drawing.tsx";
import type { Item } from "./fold.ts";
import { CARD, type Point } from "./layout.ts";

interface Props {
  readonly place: Point & { readonly item: Item };
  readonly selected: boolean;
  /** It is the one card that Tab stops at. */
  readonly current: boolean;
  readonly isAnswer: boolean;
  readonly mark?: string;
  readonly onPress: (item: Item) => void;
}

export function CardButton({ place: { x, y, item }, selected, current, isAnswer, mark, onPress }: Props) {
  const { id, kind, step, standing, score, edited, group, folded } = item;
  const classes = ["card", `kind-${kind}`, lookOf(standing), standing, folded && "folded", isAnswer && "final"];
  const badge = edited ? "by a person" : isAnswer ? "answer" : mark;
  const icon = standing === "failed" ? "failed" : group ? "stack" : kind;
  return (
    <button
      type="button"
      className={classes.filter(Boolean).join(" ")}
      style={{ ...CARD, left: x - CARD.width / 2, top: y - CARD.height / 2 }}
      title={group ? (folded ? "Unfold" : "Fold") : `${KIND_NAMES[kind]}, ${standing}`}
      data-id={id}
      tabIndex={current ? 0 : -1}
      aria-current={selected}
      aria-expanded={group && !folded}
      onClick={() => onPress(item)}
    >
      {badge && <span className={badge === "answer" ? "badge" : "badge person"}>{badge}</span>}
      <span className="card-top">
        <Icon name={icon} />
        <span className="clip">{group?.name ?? step}</span>
        {folded && <span className="count">{quantity(sizeOf(item))}</span>}
        <span className="spacer" />
        {score !== undefined && (
          <span className="score">
            <Icon name="star" />
            {score > 0 && score < 0.005 ? "<0.01" : Number(score.toFixed(2))}
          </span>
        )}
        {group && <Icon name={folded ? "plus" : "none"} />}
      </span>
      <Body item={item} />
    </button>
  );
}

/** The card that opens an inner method is not one of its thoughts. */
function sizeOf({ group }: Item): number {
  return group ? group.members.length - (group.kind === "method" ? 1 : 0) : 0;
}

function Body({ item }: { item: Item }) {
  const { votes, answer, gist, group, folded } = item;
  if (group && !folded) return <span className="card-text muted">{plural(sizeOf(item), "thought")}</span>;
  if (votes) return <Tally votes={votes} rows={3} />;
  return (
    <span className="card-text" dir="auto">
      {answer !== undefined && <b>{answer}</b>}
      {gist !== answer && <span className={answer === undefined ? undefined : "muted"}>{gist}</span>}
    </span>
  );
}
