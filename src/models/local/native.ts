// node-llama-cpp's public classes draw one token from each evaluation, and none under a grammar from a draft. Its
// bindings can, so this file calls them. They are internal, which is why the package is pinned to one version.
import { channel } from "node:diagnostics_channel";
import type { LlamaContext, LlamaGrammarEvaluationState, LlamaModel, Token } from "node-llama-cpp";
import { CoppiceError } from "../../core/errors.ts";

export interface Sampling {
  readonly temperature: number;
  readonly topK: number;
  readonly topP: number;
  readonly minP: number;
}

/** What the model expects after one token. It can be read many times, one at a time, until the next evaluation. */
export interface Logits {
  /** A grammar is moved on by the token. `probability` is 1 unless it is asked for. */
  draw(options: DrawOptions): Promise<{ token: Token; probability: number }>;
  /** The model's own probabilities, given that one of these tokens comes next. */
  among(tokens: readonly Token[]): Promise<Map<Token, number>>;
}

interface DrawOptions extends Sampling {
  readonly seed: number;
  readonly grammar?: LlamaGrammarEvaluationState;
  readonly withProbability?: boolean;
}

/** Tokens to add to one sequence. */
export interface Feed {
  readonly sequence: number;
  readonly position: number;
  readonly tokens: readonly Token[];
  /** For each token, whether its logits are wanted. */
  readonly wanted: readonly boolean[];
}

interface Sampler {
  applyConfig(config: object): void;
  dispose(): void;
}

interface ModelInternals {
  readonly _model: unknown;
  readonly _llama: {
    readonly _bindings: {
      readonly AddonSampler: {
        new (model: unknown): Sampler;
        canBeNextTokenForGrammarEvaluationState(state: unknown, token: Token): boolean;
        acceptGrammarEvaluationStateToken(state: unknown, token: Token): void;
      };
    };
  };
}

interface ContextInternals {
  _decodeTokens(decode: object, map: (row: number) => number): Promise<[position: number, row: number][]>;
  readonly _ctx: {
    sampleToken(row: number, sampler: Sampler, all: boolean, own: boolean): Promise<[Token, number[]?, number?]>;
    removeTokenCellsFromSequence(sequence: number, from: number, to: number): boolean;
    disposeSequence(sequence: number): void;
    saveSequenceStateToFile(path: string, sequence: number, tokens: Uint32Array): Promise<number>;
    loadSequenceStateFromFile(path: string, sequence: number, mostTokens: number): Promise<Uint32Array>;
  };
}

/** Tests and benchmarks count what is evaluated here. */
const evaluations = channel("coppice:local:evaluate");
/** Lifts some tokens above all others, and leaves the odds between them as they were. */
const LIFT = 200;
const NO_SEED = 2 ** 31;

const samplerClass = (model: LlamaModel) => (model as unknown as ModelInternals)._llama._bindings.AddonSampler;
const stateOf = (grammar: LlamaGrammarEvaluationState) => (grammar as unknown as { _state: unknown })._state;

export function allows(model: LlamaModel, grammar: LlamaGrammarEvaluationState, token: Token): boolean {
  return samplerClass(model).canBeNextTokenForGrammarEvaluationState(stateOf(grammar), token);
}

/** Moves a grammar on by a token that it allows. */
export function accept(model: LlamaModel, grammar: LlamaGrammarEvaluationState, token: Token): void {
  samplerClass(model).acceptGrammarEvaluationStateToken(stateOf(grammar), token);
}

export function nativeContext(context: LlamaContext) {
  const { model } = context;
  const internals = context as unknown as ContextInternals;
  const native = internals._ctx;
  const sampler = new (samplerClass(model))((model as unknown as ModelInternals)._model);

  // The generator starts again only when the seed changes. And a sampler that still holds a grammar newer than itself
  // when the process ends touches it after it is freed, which can crash.
  const reset = () => sampler.applyConfig({ seed: NO_SEED });

  async function sample(row: number, { grammar, withProbability = false, ...sampling }: DrawOptions) {
    sampler.applyConfig({ ...sampling, ...(grammar && { grammarEvaluationState: stateOf(grammar) }) });
    const [token, , probability = 1] = await native.sampleToken(row, sampler, false, withProbability).finally(reset);
    if (token < 0) throw new CoppiceError("provider", "llama.cpp gave no token.");
    return { token, probability };
  }

  // Two readings at once can race with llama.cpp's reordering of its outputs, and get each other's logits.
  const logitsIn = (row: number): Logits => ({
    async draw({ grammar, ...options }) {
      if (!grammar || !options.withProbability) return sample(row, { ...options, grammar });
      // For a probability, the bindings put the whole vocabulary through the grammar. Most draws pass without that.
      const free = await sample(row, options);
      if (!allows(model, grammar, free.token)) return sample(row, { ...options, grammar, seed: options.seed ^ 1 });
      if (!model.isEogToken(free.token)) accept(model, grammar, free.token);
      return free;
    },
    async among(tokens) {
      const lifted = {
        tokenBiasKeys: Uint32Array.from(tokens),
        tokenBiasValues: Float32Array.from(tokens, () => LIFT),
      };
      sampler.applyConfig({ temperature: 1, topK: tokens.length, ...lifted });
      const [, pairs = []] = await native.sampleToken(row, sampler, true, false);
      return new Map(tokens.map((_, i) => [pairs[2 * i] as Token, pairs[2 * i + 1] ?? 0]));
    },
  });

  return {
    /** Evaluates the feeds as one batch, and gives each one's logits by their position in its sequence. */
    evaluate(feeds: readonly Feed[]): Promise<Map<number, Logits>[]> {
      evaluations.publish({ model, feeds });
      const evaluating = feeds.map(async ({ sequence, position, tokens, wanted }) => {
        const decode = { sequenceId: sequence, firstTokenSequenceIndex: position, tokens, logits: wanted };
        const rows = await internals._decodeTokens(decode, (row) => row);
        return new Map(rows.map(([at, row]) => [at, logitsIn(row)]));
      });
      return Promise.all(evaluating);
    },
    /** Keeps a sequence's first tokens, and says how many. A recurrent model can keep only all or none. */
    truncate(sequence: number, length: number): number {
      if (length > 0 && native.removeTokenCellsFromSequence(sequence, length, -1)) return length;
      native.disposeSequence(sequence);
      return 0;
    },
    save: (sequence: number, tokens: readonly Token[], path: string) =>
      native.saveSequenceStateToFile(path, sequence, Uint32Array.from(tokens)),
    load: async (sequence: number, path: string) =>
      [...(await native.loadSequenceStateFromFile(path, sequence, context.contextSize))] as Token[],
    async dispose() {
      await context.dispose();
      sampler.dispose();
    },
  };
}
