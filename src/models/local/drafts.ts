import type { Token } from "node-llama-cpp";

export interface Guess {
  readonly token: Token;
  /** That this guess and all before it are right. */
  readonly chance: number;
}

export interface Drafter {
  /** What would follow if the reply went on as it did where its last tokens occur earlier. */
  draft(tokens: readonly Token[]): Guess[];
  /** Notes whether the guess for the token after these would have been right. */
  learn(tokens: readonly Token[], next: Token): void;
}

const LONGEST_MATCH = 8;
const LONGEST_DRAFT = 15;
/** A first estimate counts for this many guesses. */
const PRIOR_WEIGHT = 4;

/** Drafts by looking up the prompt and the reply so far. It learns, for one request, how far a match can be trusted. */
export function createDrafter(): Drafter {
  const records = Array.from({ length: LONGEST_MATCH + 1 }, (_, length) => ({
    right: (PRIOR_WEIGHT * length) / (length + 2),
    tried: PRIOR_WEIGHT,
  }));

  return {
    draft(tokens) {
      const { length, next } = lastMatch(tokens);
      const guesses: Guess[] = [];
      for (let i = 0, chance = 1; length > 0 && i < LONGEST_DRAFT; i++) {
        const { right = 0, tried = 1 } = records[Math.min(length + i, LONGEST_MATCH)] ?? {};
        chance *= right / tried;
        // A match that runs into the reply's end is a repeating pattern.
        guesses.push({ token: tokens[next + (i % (tokens.length - next))] as Token, chance });
      }
      return guesses;
    },
    learn(tokens, token) {
      const { length, next } = lastMatch(tokens);
      const record = records[length];
      if (!record) return;
      record.tried++;
      if (tokens[next] === token) record.right++;
    },
  };
}

/** The latest of the longest earlier occurrences of the last tokens, and the place of the token that followed it. */
function lastMatch(tokens: readonly Token[]): { length: number; next: number } {
  const best = { length: 0, next: 0 };
  for (let next = tokens.length - 1; next > 0 && best.length < LONGEST_MATCH; next--) {
    let length = 0;
    while (length < LONGEST_MATCH && tokens[next - 1 - length] === tokens[tokens.length - 1 - length]) length++;
    if (length > best.length) Object.assign(best, { length, next });
  }
  return best;
}
