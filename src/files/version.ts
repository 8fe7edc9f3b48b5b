import { createRequire } from "node:module";

/** The version of this copy of Coppice. */
export const VERSION: string = createRequire(import.meta.url)("../../package.json").version;
