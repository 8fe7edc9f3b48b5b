// Preloaded into a command, so that its clocks and timers run SPEED times as fast.
import { syncBuiltinESMExports } from "node:module";
import timers from "node:timers/promises";

const speed = Number(process.env.SPEED);
const { setTimeout: timeout, setInterval: interval } = globalThis;
const sleep = timers.setTimeout;
const elapsed = performance.now.bind(performance);

globalThis.setTimeout = (callback, ms = 0, ...rest) => timeout(callback, ms / speed, ...rest);
globalThis.setInterval = (callback, ms, ...rest) => interval(callback, ms / speed, ...rest);
timers.setTimeout = (ms, ...rest) => sleep(ms / speed, ...rest);
syncBuiltinESMExports();
// Durations stay real, so a reply that is quick still counts as quick.
Date.now = () => Math.round(performance.timeOrigin + elapsed() * speed);
