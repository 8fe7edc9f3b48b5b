import { plural, quantity } from "../../../eval/format.ts";
import type { Standing } from "../../api.ts";
import { scoreText } from "../../text.ts";
import { Icon, type IconName } from "../icon.tsx";
import { FieldShares, KIND_NAMES, Tally } from "../parts.tsx";
import { lookOf } from "./drawing.tsx";
import type { Item } from "./fold.ts";
import { CARD, type Point } from "./layout.ts";

const DEAD_END_ICONS: Partial<Record<Standing, IconName>> = { failed: "failed", waiting: "pause", stopped: "stop" };

interface Props {
  readonly place: Point & { readonly item: Item };
  readonly selected: boolean;
  /** It is the one card that Tab stops at. */
  readonly current: boolean;
  /** Set on the card that holds the run's answer. */
  readonly answerName?: string;
  readonly mark?: string;
  readonly onPress: (item: Item) => void;
}

export function CardButton({ place: { x, y, item }, selected, current, answerName, mark, onPress }: Props) {
  const { id, kind, step, standing, scores, reason, edited, group, folded } = item;
  const classes = ["card", `kind-${kind}`, lookOf(standing), standing, folded && "folded", answerName && "final"];
  const badge = edited ? "by a person" : (answerName ?? mark);
  const icon = DEAD_END_ICONS[standing] ?? (group ? "stack" : kind);
  return (
    <button
      type="button"
      className={classes.filter(Boolean).join(" ")}
      style={{ ...CARD, left: x - CARD.width / 2, top: y - CARD.height / 2 }}
      title={group ? (folded ? "Unfold" : "Fold") : `${KIND_NAMES[kind]}, ${standing}${reason ? `. ${reason}` : ""}`}
      data-id={id}
      tabIndex={current ? 0 : -1}
      aria-current={selected}
      aria-expanded={group && !folded}
      onClick={() => onPress(item)}
    >
      {badge && <span className={badge === answerName ? "badge" : "badge person"}>{badge}</span>}
      <span className="card-top">
        <Icon name={icon} />
        <span className="clip">{group?.name ?? step}</span>
        {folded && <span className="count">{quantity(sizeOf(item))}</span>}
        <span className="spacer" />
        {group && <Icon name={folded ? "plus" : "none"} />}
      </span>
      <Body item={item} />
      {scores && (
        <span className="scores">
          {scores.map((score) => (
            <span key={score.judge} className="clip score">
              {scoreText(score)}
            </span>
          ))}
        </span>
      )}
    </button>
  );
}

/** The card that opens an inner method is not one of its thoughts. */
function sizeOf({ group }: Item): number {
  return group ? group.members.length - (group.kind === "method" ? 1 : 0) : 0;
}

function Body({ item }: { item: Item }) {
  const { votes, fields, answer, gist, reason, group, folded } = item;
  if (group && !folded) return <span className="card-text muted">{plural(sizeOf(item), "thought")}</span>;
  if (fields) return <FieldShares fields={fields} rows={3} />;
  if (votes) return <Tally votes={votes} rows={3} />;
  return (
    <>
      <span className={reason ? "card-text one-line" : "card-text"} dir="auto">
        {answer !== undefined && <b>{answer}</b>}
        {gist !== answer && <span className={answer === undefined ? undefined : "muted"}>{gist}</span>}
      </span>
      {reason && <span className="clip why">{reason}</span>}
    </>
  );
}
