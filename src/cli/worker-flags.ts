import { SETTINGS } from "../config/settings.ts";
import { QUEUE_FLAG } from "./eval-flags.ts";

const { baseUrl, concurrency, context, price, tool, requireApproval, readOnly } = SETTINGS;

/** What changes a reply, such as the temperature, is the coordinator's to set. */
export const WORKER_FLAGS = {
  queue: { ...QUEUE_FLAG, help: "the Redis or Valkey to take rows from, such as redis://HOST:6379" },
  model: { ...SETTINGS.model, help: "this machine's name for the job's model (default: the coordinator's name)" },
  baseUrl,
  concurrency,
  context,
  price,
  task: { ...SETTINGS.task, help: "work only on this task, from this copy (default: whichever a job names)" },
  knowledge: { ...SETTINGS.knowledge, help: "this machine's copy of the job's knowledge base" },
  tool,
  requireApproval,
  readOnly,
};
