import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

// Many tests wait on other processes, so two workers pay even on two cores.
const maxWorkers = Math.max(2, availableParallelism() - 1);

export default defineConfig({
  test: { include: ["test/**/*.test.js"], testTimeout: 60_000, hookTimeout: 120_000, maxWorkers },
});
