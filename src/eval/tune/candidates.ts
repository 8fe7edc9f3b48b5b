import type { Choices } from "../../config/prepare.ts";
import { hash } from "../../core/json.ts";
import type { Retriever } from "../../core/knowledge.ts";
import type { Method } from "../../core/method.ts";
import { mustBePlayed, type Task } from "../../core/task.ts";
import { agree } from "../../methods/agree.ts";
import { bestOf } from "../../methods/best-of.ts";
import { cot, io } from "../../methods/chain.ts";
import { escalate } from "../../methods/escalate.ts";
import { got } from "../../methods/got/index.ts";
import { nearest } from "../../methods/nearest.ts";
import { program } from "../../methods/program/index.ts";
import { act, react } from "../../methods/react/index.ts";
import { augment } from "../../methods/retrieval/augment.ts";
import { cite } from "../../methods/retrieval/cite.ts";
import { selfConsistency } from "../../methods/self-consistency.ts";
import { tot } from "../../methods/tot/index.ts";
import type { Variant } from "../job/trial.ts";
import { variantBeside } from "../job/variants.ts";

/** What was learnt from the labels, as settings of the recipe. */
export type Lesson = Pick<Choices, "examples" | "instructions">;

/** A model under the name that the recipe will call it by. */
export interface Seat {
  readonly name: string;
  readonly variant: Variant;
  /** What its prompts have from the labelled rows. */
  readonly lesson: Lesson;
  /** Every model's variant under this lesson, which is what workers are set up with. */
  readonly variants: readonly Variant[];
}

/** One method on one model, which may call on others. */
export interface Candidate {
  readonly name: string;
  /** The name of its first model. */
  readonly model: string;
  readonly seat: Seat;
  readonly variant: Variant;
  readonly isSingle: boolean;
  /** For `agree`: the candidates whose answers are its opinions, so that it replays from theirs with no call. */
  readonly opinions?: readonly Candidate[];
  /** It is a second way to ask its model, which a tight budget does without. */
  readonly isSpare?: boolean;
  /** It is two opinions of one model. */
  readonly isPair?: boolean;
  /** The candidate whose reply is this one's first sample, and about how many times as much this one costs. */
  readonly over?: { readonly first: Candidate; readonly times: number };
  /** Whether it could pay, by what is known so far. Until then it is not run. */
  readonly mayPay?: (seen: Seen) => boolean;
}

/** What the race has shown. Each is 0 for a candidate that has not run. */
export interface Seen {
  errorRate(candidate: Candidate): number;
  /** The share of rows on which its samples disagreed. */
  disagreement(candidate: Candidate): number;
}

/** What the rows and the first calls show of the job. */
export interface Situation {
  readonly task: Task;
  /** The answers are a few labels that repeat. */
  readonly hasLabels: boolean;
  /** The answers are worked out from numbers. */
  readonly hasNumbers: boolean;
  readonly knowledge?: Retriever;
  readonly certifies: boolean;
}

/** Under this error rate, there is too little to gain from many more calls. */
const ROOM_TO_GAIN = 0.1;
/** A vote changes only the answers on which samples differ. */
const DISAGREEMENT = 0.05;

export function candidateOf(seat: Seat, method: Method, traits: Partial<Candidate> = {}): Candidate {
  const { examples, instructions } = seat.lesson;
  const learnt = [examples && "examples", instructions && "rewritten instructions"].filter(Boolean).join(" and ");
  const name = `${method.spec} on ${seat.name}${learnt && `, with ${learnt}`}`;
  const variant = { ...variantBeside(seat.variant, method, name), votes: false };
  return {
    name,
    model: seat.name,
    seat,
    variant: { ...variant, key: hash([seat.variant.key, variant.key, instructions]) },
    isSingle: true,
    ...traits,
  };
}

/** The ways to answer in one go that suit the task. The likeliest to do well is first. */
export function singleMethods({ task, hasLabels, knowledge }: Situation): [Method, ...Method[]] {
  if (mustBePlayed(task)) return [react(), act()];
  const plain: [Method, Method] = hasLabels || task.answer.kind === "json" ? [io(), cot()] : [cot(), io()];
  if (task.tools?.some(({ passagesIn }) => passagesIn)) return [cite({ method: react() })];
  if (task.environment || task.tools?.length) return [react(), plain[0]];
  if (!knowledge) return plain;
  const retrieving = (method: Method) => (knowledge.ofDocuments ? cite : augment)({ method });
  // Whoever gives documents wants answers that rest on them.
  return [retrieving(plain[0]), retrieving(plain[1]), ...(knowledge.ofDocuments ? [] : [plain[0]])];
}

/** One model's likeliest candidate, and what its first calls showed. */
export interface Probed {
  readonly seat: Seat;
  readonly first: Candidate;
  /** Its answers come with a probability, which says all that drawing them again would. */
  readonly hasProbabilities: boolean;
  /** It is free but takes seconds for a call, so that calls are what is short. */
  readonly isSlow: boolean;
}

/** Every candidate that is worth a thought. `models` go from the cheapest to the dearest. */
export function candidatesFor(situation: Situation, models: readonly Probed[]): Candidate[] {
  const firsts = models.map(({ first }) => first);
  const own = models.flatMap((model, index) => ofOneModel(situation, model, firsts.slice(index + 1), index > 0));
  // An agent may change the world, so it is not run twice on a row.
  if (firsts.some(({ variant }) => variant.method.acts !== false)) return own.filter(({ isSingle }) => isSingle);
  const across = models.flatMap(({ seat, first }, index) =>
    firsts.slice(index + 1).flatMap((second, place, dearer) => [
      // With no third opinion the second's answer stands, so the first adds only a score. The dearer may not be the better.
      ...(situation.certifies ? [inAgreement(seat, [first, second]), inAgreement(second.seat, [second, first])] : []),
      ...dearer.slice(place + 1).map((third) => inAgreement(seat, [first, second, third])),
    ]),
  );
  return [...own, ...across];
}

function ofOneModel(situation: Situation, model: Probed, dearer: readonly Candidate[], hasCheaper: boolean) {
  const { task, hasLabels, hasNumbers, certifies } = situation;
  const { seat, first, hasProbabilities, isSlow } = model;
  const { method } = first.variant;
  const hasRoom = (seen: Seen) => seen.errorRate(first) >= ROOM_TO_GAIN;
  const dear = (made: Method, times: number, mayPay = hasRoom) =>
    candidateOf(seat, made, { isSingle: false, over: { first, times }, mayPay });

  // On a slow model, reasoning before a label takes many times as long as the label, and loses its probability.
  const others = isSlow && hasLabels ? [] : singleMethods(situation).slice(1);
  const singles = others.map((other) => candidateOf(seat, other, { isSpare: true }));
  const unlike = hasProbabilities || !certifies || !hasLabels ? [] : singles.slice(0, 1);
  if (seat.variant.examples && seat.variant.task.answer.kind === "label") {
    const sures = [...(hasCheaper ? [] : [0]), undefined, ...(isSlow ? [] : [1])];
    const weighed = sures.map((sure) => nearest({ sure })).filter(({ spec }) => spec !== method.spec);
    singles.push(...weighed.map((one) => candidateOf(seat, one)));
  }
  const list = [first, ...singles, ...unlike.map((second) => inAgreement(seat, [second, first]))];
  if (hasNumbers && method.acts === false && !situation.knowledge) {
    // A program and a chain of thought make different mistakes, so their agreement says more than two chains' does.
    const written = candidateOf(seat, program(), { isSpare: true });
    const orders = certifies
      ? [
          [written, first],
          [first, written],
        ]
      : [];
    const cascades = dearer.map((strong) => [first, written, strong]);
    list.push(written, ...[...orders, ...cascades].map((opinions) => inAgreement(seat, opinions)));
  }

  if (!hasProbabilities) {
    const isDearest = hasCheaper && dearer.length === 0;
    const pair: Candidate = {
      ...dear(agree({ methods: method }), 2, (seen) => !isDearest || hasRoom(seen)),
      isPair: true,
    };
    const differs = (seen: Seen) => seen.disagreement(pair) >= DISAGREEMENT;
    list.push(pair, ...dearer.map((strong) => ({ ...inAgreement(seat, [pair, strong], first), mayPay: differs })));
    if (!isSlow) {
      const five = dear(selfConsistency({ method, samples: 5 }), 4, differs);
      const gains = (seen: Seen) =>
        seen.errorRate(five) >= ROOM_TO_GAIN && seen.errorRate(five) < seen.errorRate(first);
      list.push(five, dear(selfConsistency({ method, samples: 15 }), 7, gains));
    }
  }
  if (task.check) {
    list.push(dear(bestOf({ method, samples: isSlow ? 3 : 8 }), 3, (seen) => seen.errorRate(first) > 0));
    const viaCheck = (strong: Candidate) => escalate({ method, model: strong.model, fallback: strong.variant.method });
    list.push(...dearer.map((strong) => dear(viaCheck(strong), 5, (seen) => seen.errorRate(first) > 0)));
  }
  if (task.tree && !isSlow) list.push(dear(tot(), 30));
  if (task.graph && !isSlow) list.push(dear(got(), 10));
  return list;
}

/** `agree` over these candidates. A pair among them is two opinions, each of which is what `single` runs. */
function inAgreement(seat: Seat, opinions: readonly Candidate[], single?: Candidate): Candidate {
  const voices = opinions.flatMap((one) => (one.isPair && single ? [single, single] : [one]));
  const methods = voices.map(({ variant }) => variant.method);
  const [first] = methods as [Method];
  const models = voices.slice(1).map(({ model }) => model);
  const method = agree({
    methods: methods.every(({ spec }) => spec === first.spec) ? first : methods,
    models: models.every((model) => model === seat.name) ? undefined : models,
  });
  return candidateOf(seat, method, { isSingle: false, opinions });
}
