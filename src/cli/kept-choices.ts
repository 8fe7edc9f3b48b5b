import type { Choices } from "../config/solve.ts";
import { budgetOf, choicesOf, methodOf, modelOf, type Setup } from "./setup.ts";

/** `choicesOf` for a command that sets up many runs. It starts the same tools' servers, and reads the same files, once. */
export function keptChoices(): (setup: Setup) => Promise<Choices> {
  const loaded = new Map<string, Promise<Choices>>();
  return async (setup) => {
    const { folder, settings, objects } = setup;
    const { task, tools, requireApproval, readOnly, knowledge, memory } = settings;
    const key = JSON.stringify([folder, task, tools, requireApproval, readOnly, knowledge, memory]);
    const method = await methodOf(setup, settings.method);
    const loading = loaded.get(key) ?? choicesOf(setup);
    loaded.set(key, loading);
    // A server that did not start is tried again.
    loading.catch(() => loaded.delete(key));
    const model = modelOf(setup, settings.model);
    return { ...(await loading), model, models: objects.models, method, budget: budgetOf(settings) };
  };
}
