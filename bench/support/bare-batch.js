// Sends the requests of a JSON file, 8 at a time, and writes the replies: node bare-batch.js fetch|undici URL FILE
import { readFileSync, writeFileSync } from "node:fs";

const [client, url, file] = process.argv.slice(2);
const { request } = client === "undici" ? await import("undici") : {};
const post = async (init) => (request ? (await request(url, init)).body : await fetch(url, init)).json();

const bodies = JSON.parse(readFileSync(file, "utf8"));
const replies = [];
const waiting = bodies.entries();
async function work() {
  for (const [index, body] of waiting) {
    const init = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
    replies[index] = (await post(init)).choices[0].message.content;
  }
}
await Promise.all(Array.from({ length: 8 }, work));
writeFileSync("bare.json", JSON.stringify(replies));
