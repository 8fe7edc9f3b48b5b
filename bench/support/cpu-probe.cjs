// Preloaded by cpu.js. It is CommonJS, so that bare `node` does not start the loader of ES modules for it.
process.on("exit", () => {
  const { user, system } = process.cpuUsage();
  require("node:fs").writeSync(3, String((user + system) / 1e6));
});
