import type { BatchKeeper } from "../../core/batches.ts";
import { CoppiceError } from "../../core/errors.ts";
import type { Batching, ModelSettings, Reply, SampleOptions } from "../../core/model.ts";
import type { Backend, Call, Completion, Post } from "../remote/backend.ts";
import { Failure } from "../remote/failure.ts";
import type { Pricing } from "../remote/prices.ts";
import { isEmpty, toReplies } from "../remote/replies.ts";
import { type BatchApi, lineId } from "./api.ts";
import { openSubmissions } from "./submission.ts";
import { openWaves } from "./waves.ts";

export interface BatchTier extends Batching {
  /** Makes one attempt at a call, in the job's next batch. */
  send(call: Call, signal: AbortSignal, options: SampleOptions): Promise<Completion>;
}

interface Served {
  readonly id: string;
  readonly backend: Backend;
  readonly settings: ModelSettings;
  readonly pricing: Pricing;
}

/** A model's calls by way of a batch API. They are written and read as any other, and only travel differently. */
export function batchTier(api: BatchApi, { id, backend, settings, pricing }: Served): BatchTier {
  const waves = new WeakMap<BatchKeeper, ReturnType<typeof openWaves>>();

  async function through(post: Post, call: Call, signal: AbortSignal): Promise<Completion> {
    const completion = await backend.send(call, signal, undefined, () => post);
    // OpenAI's results name the standard tier.
    return { ...completion, usage: { ...completion.usage, tier: "batch" } };
  }

  return {
    isUsed: settings.tier === "batch",

    async send(call, signal, { batches, seeds, keyOf, isClipped }) {
      if (!batches || !keyOf) {
        const advice = "Use it with batch, eval or tune on this machine, with a store, or take the setting out.";
        throw new CoppiceError("input", `The batch tier of ${backend.label} can take a day for each step. ${advice}`);
      }
      const { keeper, ...run } = batches;
      const join = waves.get(keeper) ?? openWaves(api, backend, id, keeper);
      waves.set(keeper, join);
      const owner = { ...run, keys: seeds.slice(0, call.n).map(keyOf), isClipped };
      return through((request) => join({ request, call, owner, signal }), call, signal);
    },

    async collect(batch, keeper) {
      const { responses } = await openSubmissions(api, backend, keeper).resume(batch);
      const replies: Reply[][] = [];
      for (const [index, line] of batch.lines.entries()) {
        const call = batch.calls[line.call] as unknown as Call;
        const response = responses.get(lineId(batch.label, index));
        const completion =
          response &&
          (await through(async () => response, call, keeper.signal).catch((error) => {
            if (!(error instanceof Failure)) throw error;
          }));
        const drawn = completion ? toReplies(call, completion, settings, pricing) : [];
        replies.push(call.stop && drawn.some(isEmpty) ? [] : drawn);
      }
      return replies;
    },
  };
}
