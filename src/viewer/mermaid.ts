import { plural } from "../eval/format.ts";
import type { Card, Kind } from "./api.ts";
import { hideNodes } from "./hide-nodes.ts";
import { oneLine, scoreText } from "./text.ts";

/** Mermaid refuses, by default, a diagram of over 500 edges or 50,000 characters. */
const MOST_THOUGHTS = 120;
const MOST_EDGES = 480;

const SHAPES: Readonly<Record<Kind, readonly [open: string, close: string]>> = {
  problem: ["([", "])"],
  fork: ["(", ")"],
  generate: ["(", ")"],
  merge: ["[\\", "/]"],
  refine: [">", "]"],
  judge: ["{", "}"],
  code: ["[", "]"],
  tool: ["[[", "]]"],
  vote: ["{{", "}}"],
  pick: ["{", "}"],
};

/** A flowchart of a run's thoughts, without judges' calls. Of a large run it keeps the winning path first. */
export function mermaidOf(all: readonly Card[], isFinal = true): string {
  const thoughts = hideNodes(all, ({ kind }) => kind === "fork" || kind === "judge");
  const winners = thoughts.filter(({ standing }) => standing === "winning");
  // The answer comes last in the graph, and must not be what is left out.
  const wanted = new Set([...winners.slice(-1), ...winners, ...thoughts]);
  const kept = new Set([...wanted].slice(0, MOST_THOUGHTS));
  const cards = thoughts.filter((card) => kept.has(card));
  const names = new Map(cards.map(({ id }, i) => [id, `t${i}`]));
  const lit = new Set(winners.map(({ id }) => id));

  const nodes = cards.map((card) => {
    const [open, close] = SHAPES[card.kind];
    const look = { winning: ":::winning", open: "", waiting: "" }[card.standing as string] ?? ":::dimmed";
    return `${names.get(card.id)}${open}"${labelOf(card)}"${close}${look}`;
  });
  const edges = cards.flatMap(({ id, parents, standing }) =>
    parents
      .filter((parent) => names.has(parent))
      .map((parent) => {
        const arrow = lit.has(id) && lit.has(parent) ? "==>" : standing === "open" ? "-->" : "-.->";
        return `${names.get(parent)} ${arrow} ${names.get(id)}`;
      }),
  );
  const omitted = [
    thoughts.length > cards.length && plural(thoughts.length - cards.length, "thought"),
    edges.length > MOST_EDGES && plural(edges.length - MOST_EDGES, "edge"),
  ].filter(Boolean);
  const lines = [
    ...nodes,
    ...edges.slice(0, MOST_EDGES),
    ...(omitted.length > 0 ? [`more["Not shown: ${omitted.join(" and ")}"]:::dimmed`] : []),
    `classDef winning stroke:${isFinal ? "#2f8f5b" : "#b7791f"},stroke-width:3px`,
    "classDef dimmed stroke:#888,stroke-dasharray:4 3,fill:none",
  ];
  return `flowchart TD\n${lines.map((line) => `  ${line}\n`).join("")}`;
}

function labelOf({ step, edited, scores = [], votes, answer, gist }: Card): string {
  const heading = [step, edited && "by a person", ...scores.map(scoreText)];
  const tally = votes?.map((vote) => `${vote.answer} × ${vote.count}`).join(", ");
  const lines = [heading.filter(Boolean).join(", "), tally ?? answer ?? gist];
  return lines.map((line) => escaped(oneLine(line, 60))).join("<br>");
}

/** Only what can mean nothing to Mermaid, Markdown or HTML is left as it is. */
function escaped(text: string): string {
  return text.replaceAll(/\p{Cc}/gu, "").replaceAll(/[^\p{L}\p{N} ,.?!'=+×…-]/gu, (sign) => `#${sign.codePointAt(0)};`);
}
