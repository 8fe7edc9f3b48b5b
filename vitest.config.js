import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { skippedReporter } from "./test/support/skipped-reporter.js";

// Many tests wait on other processes, so two workers pay even on two cores.
const maxWorkers = Math.max(2, availableParallelism() - 1);

const files = readdirSync("test", { recursive: true })
  .filter((name) => name.endsWith(".test.js"))
  .map((name) => `test/${name.replaceAll("\\", "/")}`);

// Loading the source anew for a file takes over a second. Only those that mock or touch the process need to.
const touchesGlobals = (file) => /\b(vi|process|globalThis)\.|localModel/.test(readFileSync(file, "utf8"));

const project = (name, include, isolate) => ({
  test: { name, include, isolate, maxWorkers, testTimeout: 60_000, hookTimeout: 120_000 },
});

export default defineConfig({
  test: {
    reporters: ["default", skippedReporter()],
    projects: [
      project("alone", files.filter(touchesGlobals), true),
      project(
        "together",
        files.filter((file) => !touchesGlobals(file)),
        false,
      ),
    ],
  },
});
