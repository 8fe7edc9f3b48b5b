import type { LlamaModel, Token } from "node-llama-cpp";
import type { Labels } from "../../core/model.ts";
import type { Branch } from "./batch.ts";
import { type Draw, seedAt } from "./generation.ts";
import type { Sampling } from "./native.ts";

/** One way to write a label: the lead, the label and something that ends it. */
interface Spelling {
  readonly label: number;
  readonly tokens: readonly Token[];
}

/** A start that is less likely than this is not followed, and the labels that have it share its probability evenly. */
const WORTH_FOLLOWING = 0.05;

/**
 * Weighs the labels by walking the tree of their tokens, evaluating only where labels part, and then draws every sample
 * from the result. So any number of samples cost what one does. `longest` is the most tokens that the walk adds.
 */
export function labelWeigher(model: LlamaModel) {
  let last: { key: string; spellings: Spelling[] } | undefined;

  return ({ lead, names }: Labels) => {
    const labels = { lead, names: [...new Set(names)] };
    const key = JSON.stringify(labels);
    if (last?.key !== key) last = { key, spellings: spellingsOf(model, labels) };
    const { spellings } = last;
    const longest = spellings.reduce((most, { tokens }) => Math.max(most, tokens.length), 0);
    return { longest, start: (draw: Draw) => weigh(model, labels, spellings, draw) };
  };
}

function weigh(model: LlamaModel, { lead, names }: Labels, all: readonly Spelling[], draw: Draw): Branch[] {
  const probabilities = names.map(() => 0);
  let open = 0;

  function branches(spellings: readonly Spelling[], from: number, mass: number, follow: boolean): Branch[] {
    const labels = new Set(spellings.map(({ label }) => label));
    const path = spellings[0]?.tokens ?? [];
    let depth = from;
    while (depth < path.length && spellings.every(({ tokens }) => tokens[depth] === path[depth])) depth++;
    const ways = [...new Set(spellings.flatMap(({ tokens }) => tokens[depth] ?? []))];
    if (labels.size === 1 || ways.length < 2 || !follow) {
      for (const label of labels) probabilities[label] = (probabilities[label] ?? 0) + mass / labels.size;
      return [];
    }
    open++;
    const next: Branch["next"] = async (logits) => {
      const odds = [...(await logits.among(ways))];
      open--;
      return answeredIfDone(
        odds.flatMap(([token, share], rank) => {
          const onward = spellings.filter(({ tokens }) => tokens[depth] === token);
          return branches(onward, depth + 1, mass * share, rank === 0 || mass * share >= WORTH_FOLLOWING);
        }),
      );
    };
    return [{ tokens: [...draw.prompt.tokens, ...path.slice(0, depth)], next }];
  }

  function answeredIfDone(onward: Branch[]): Branch[] {
    for (const [index, seed] of open === 0 ? draw.seeds.entries() : []) {
      const label = drawFrom(probabilities, draw.sampling, seedAt(seed, 0) / 2 ** 31);
      const text = lead + names[label];
      const outputTokens = model.tokenize(text).length + 1;
      const rounded = names.map((name, i) => [name, Number(probabilities[i]?.toPrecision(4))] as const);
      draw.onReply(index, {
        text,
        finish: "stop",
        outputTokens,
        ...(draw.logprobs && { logprob: Math.log(probabilities[label] ?? 1) / outputTokens }),
        probabilities: Object.fromEntries(rounded.sort((a, b) => b[1] - a[1])),
      });
    }
    return onward;
  }

  return answeredIfDone(branches(all, 0, 1, true));
}

/** A model that wants to write "Card arrival" means `card_arrival`, and not the one label that has a capital. */
function spellingsOf(model: LlamaModel, { lead, names }: Labels): Spelling[] {
  const variants = names.map((name) => {
    const capitalised = (text: string) => text.replace(/^./u, (first) => first.toUpperCase());
    const cases = name.length > 1 ? [name, name.toLowerCase(), capitalised(name), capitalised(name.toLowerCase())] : [];
    const spaced = cases.map((text) => text.replaceAll("_", " "));
    return new Set([...cases, ...spaced, ...spaced.map((text) => text.split(" ").map(capitalised).join(" "))]);
  });
  const owners = new Map<string, number | undefined>();
  for (const [label, texts] of variants.entries()) {
    for (const text of texts) owners.set(text, owners.has(text) ? undefined : label);
  }
  for (const [label, name] of names.entries()) owners.set(name, label);
  const { eos, eot, nl } = model.tokens;
  const endings = [...new Set([eos, eot, nl])].filter((token) => token !== null);
  return [...owners].flatMap(([text, label]) => {
    const tokens = model.tokenize(lead + text, false, "trimLeadingSpace");
    return label === undefined ? [] : endings.map((ending) => ({ label, tokens: [...tokens, ending] }));
  });
}

/** Draws a label as llama.cpp draws a token. `random` is from 0 to 1. */
function drawFrom(probabilities: readonly number[], { temperature, topK, topP, minP }: Sampling, random: number) {
  const ranked = [...probabilities.entries()].sort((a, b) => b[1] - a[1]).slice(0, topK || undefined);
  const [best = 0, top = 1] = ranked[0] ?? [];
  if (temperature <= 0) return best;
  const total = ranked.reduce((sum, [, probability]) => sum + probability, 0);
  const weights: [label: number, upTo: number][] = [];
  let [covered, sum] = [0, 0];
  for (const [label, probability] of ranked) {
    if (probability < minP * top || (covered > 0 && covered >= topP * total)) break;
    covered += probability;
    sum += (probability / top) ** (1 / temperature);
    weights.push([label, sum]);
  }
  return weights.find(([, upTo]) => random * sum < upTo)?.[0] ?? best;
}
