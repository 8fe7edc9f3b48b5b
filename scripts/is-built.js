// Exits with 0 if dist/ is newer than all that it is built from. npm runs `prepare` twice in an install from git, and
// npm 10 runs it before every `npx coppice` in a clone: without this, each of those would be a whole build.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

// Folders count too, since that is where a deleted file shows.
const sources = readdirSync("src", { recursive: true }).map((name) => join("src", name));
const inputs = ["src", ...sources, "package-lock.json", "tsconfig.json", "vite.config.js"];
const outputs = ["dist/index.js", "dist/viewer/page/viewer.js"];

process.exitCode = Math.min(...outputs.map(changedAt)) > Math.max(...inputs.map(changedAt)) ? 0 : 1;
