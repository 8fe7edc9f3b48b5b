import { resolve } from "node:path";
import envPaths from "env-paths";

/** Where downloaded models and data sets are kept. Anything in it can be fetched again. */
export function cacheDir(): string {
  return resolve(process.env.COPPICE_CACHE_DIR || envPaths("coppice", { suffix: "" }).cache);
}
