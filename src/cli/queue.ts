import type { Setup } from "../config/layers.ts";
import { nameOf } from "../config/models.ts";
import { isFileName } from "../config/modules.ts";
import type { Choices } from "../config/prepare.ts";
import { modelOf } from "../config/resolve.ts";
import { flagOf } from "../config/settings.ts";
import { CoppiceError } from "../core/errors.ts";
import type { Method } from "../core/method.ts";
import type { Model } from "../core/model.ts";
import type { OpenRemote } from "../eval/job/remote.ts";
import { queueAddress } from "../workers/address.ts";
import { connect } from "../workers/connection.ts";
import { type CoordinatorOptions, coordinate } from "../workers/coordinator/coordinator.ts";
import { checkPortable } from "../workers/coordinator/manifest.ts";
import { namedModel, placeholderModel } from "../workers/models.ts";
import type { JobFlags } from "./flags.ts";

const STALL_SECONDS = 15;

/** A job's methods and models, each with what the user typed for it. What was not typed is from the config file. */
export interface Selection {
  readonly methods: readonly { readonly typed?: string; readonly method: Method | string | undefined }[];
  readonly models: readonly (string | undefined)[];
}

export interface JobQueue {
  /** With no password. */
  readonly address: string;
  /** In place of the selected models. */
  readonly models: readonly Model[];
  readonly remote: OpenRemote;
  close(): void;
}

interface QueueOptions extends Pick<CoordinatorOptions, "store" | "say"> {
  readonly knowledge: Choices["knowledge"];
}

/** Connects to the job's queue, if it has one. */
export async function openQueue(
  { flags, setup }: { readonly flags: JobFlags; readonly setup: Setup },
  selection: Selection,
  { store, say, knowledge }: QueueOptions,
): Promise<JobQueue | undefined> {
  if (flags.queue === undefined) {
    const stray = (["callsPerMinute", "stallTimeout"] as const).find((name) => flags[name] !== undefined);
    if (stray) throw new CoppiceError("input", `${flagOf(stray)} is for workers. Give --queue too, or leave it out.`);
    return undefined;
  }
  const { folder, settings, objects } = setup;
  if (settings.tier === "batch") {
    throw new CoppiceError("input", "With --tier batch the provider does the waiting, so leave out --queue.");
  }
  const address = queueAddress(flags.queue);
  const models = selection.models.map((typed) => {
    const choice = modelOf(setup, typed);
    return namedModel(typed ?? nameOf(choice), choice);
  });
  const files = selection.methods.flatMap(({ typed, method }) =>
    typed !== undefined && isFileName(typed) && typeof method === "function" ? [[method, typed] as const] : [],
  );
  const options = {
    folder,
    settings,
    methodFiles: new Map(files),
    customMethods: objects.methods,
    models,
    stallMs: Math.round((flags.stallTimeout ?? STALL_SECONDS) * 1000),
    callsPerMinute: flags.callsPerMinute,
    needsPrices: (settings.maxCost ?? settings.rowCost) !== undefined,
  };
  checkPortable({ task: objects.task, methods: selection.methods.map(({ method }) => method), knowledge }, options);

  const connection = await connect(address, say);
  const unused = (["baseUrl", "concurrency"] as const).filter((name) => settings[name] !== undefined).map(flagOf);
  if (unused.length > 0) say(`Under --queue, each worker has its own ${unused.join(" and ")}. None is passed on.`);
  return {
    address: address.shown,
    models: models.map((model, index) => placeholderModel(model, modelOf(setup, selection.models[index]))),
    remote: (job) => coordinate(job, { ...options, connection, store, say }),
    close: connection.close,
  };
}
