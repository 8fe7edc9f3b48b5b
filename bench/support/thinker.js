// Prints what one stored run of many trivial thoughts costs: node thinker.js SHAPE THOUGHTS FOLDER
import { openStore } from "../../dist/store/index.js";
import { timed } from "./apart.js";
import { think } from "./instant.js";

const [shape, thoughts, folder] = process.argv.slice(2);
const times = await timed(async () => {
  const store = openStore(folder);
  await think(store, shape, Number(thoughts));
  store.close();
});
console.log(JSON.stringify({ ...times, megabytes: process.resourceUsage().maxRSS / 1024 }));
