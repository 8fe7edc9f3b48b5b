import { once } from "node:events";
import { createJiti } from "jiti";
import Sqlite from "libsql";
import { job, start } from "./support.js";

const { openStore } = await createJiti(import.meta.url).import("../../src/store/index.ts");
const [scenario, dir, name] = process.argv.slice(2);
const say = (value) => console.log(JSON.stringify(value));
const stayAlive = () => setTimeout(() => {}, 30_000);
let paid = 0;

const scenarios = {
  async hold() {
    const store = openStore(dir);
    store.startJob(job("job"));
    await start(store, "held").call("k");
    say(process.pid);
    stayAlive();
  },
  async dieAfterAppend() {
    await start(openStore(dir), "dead").call("k");
    process.kill(process.pid, "SIGKILL");
  },
  async race() {
    say("ready");
    await once(process.stdin, "data");
    const store = openStore(dir);
    const run = start(store, name);
    for (let i = 0; i < 100; i++) await run.call(`${name}${i}`);
    run.finish();
    stayAlive();
    start(store, "contested");
    say("won");
  },
  async fill() {
    const run = start(openStore(dir), "big");
    for (; paid < 1000; paid++) await run.call(`k${paid}`, undefined, "x".repeat(5000));
    say("never full");
  },
  async unprivileged() {
    // Permissions do not bind root.
    if (process.getuid() === 0) process.setuid(65534);
    start(openStore(dir), "denied");
    say("written");
  },
  async upgradeAndDie() {
    new Sqlite(`${dir}/coppice.db`).exec("PRAGMA user_version = 99");
    process.kill(process.pid, "SIGKILL");
  },
};

await scenarios[scenario]().catch(({ code, message }) => say({ code, message, paid }));
