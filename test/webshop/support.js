import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { mockModel } from "../../src/testing.ts";

export const signal = new AbortController().signal;

/** Takes these actions, and gives every turn, the opening first. */
export async function play({ environment }, problem, ...actions) {
  const { question, world } = environment.load(typeof problem === "string" ? problem : JSON.stringify(problem));
  const opened = environment.open(question, world);
  const turns = [await opened.start(signal)];
  for (const action of actions) {
    turns.push(await opened.step(JSON.parse(JSON.stringify(turns.at(-1).state)), action, signal));
  }
  return turns;
}

export function fileWith(name, content) {
  const folder = mkdtempSync(join(tmpdir(), "coppice-webshop-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
  return join(folder, name);
}

/** Searches for the instruction and buys the first hit, with each option that the instruction names if `careful`. */
export function shopper(careful = () => true) {
  return mockModel(({ request: { messages } }) => {
    const episode = messages.slice(messages.findLastIndex(({ content }) => content.includes("[Search] ")));
    const [start, results, item, ...clicks] = episode.filter(({ role }) => role === "user").map((one) => one.content);
    const instruction = start.split("\n")[3];
    if (!results) return `Action: search[${instruction}]`;
    if (!item) return `Action: click${/\[\w{10}\]/.exec(results)[0]}`;
    const named = [...item.matchAll(/\[(.+?)\]/g)].filter(([, value]) => instruction.includes(value));
    return `Action: click${(careful(messages) && named[clicks.length]?.[0]) || "[Buy Now]"}`;
  });
}

const framed = (body, top = "") => `<!DOCTYPE html>
<html><head><title>WebShop</title><style>h4 { color: red }</style></head>
<body>${top}
  <div id="instruction-text"><h4>Instruction: <br>i need a #2 wig, and price lower than 20.00 dollars</h4></div>
  ${body}
</body><script>let unseen = "<b>text</b>";</script></html>`;
const buttons = (...names) => names.map((name) => `<form><button type="submit">${name}</button></form>`).join("\n");
const hit = (n) => `<div>
  <h4 class="product-asin"><a class="product-link" href="/">B00000000${n}</a></h5>
  <h4 class="product-title">Wig &amp; Cap ${n}</h5>
  <div><h5 class="product-price">$1${n}.0</h6></div>
  <!-- <h5>beauty</h5> -->
</div>`;

const PAGES = {
  search_results: () =>
    framed(`${buttons("Back to Search")}<h3>Page 1 (Total results: 5)</h3>${buttons("Next &gt;")}
      ${[1, 2, 3, 4, 5].map(hit).join("\n")}`),
  item_page: ([asin]) =>
    framed(`${buttons("Back to Search", "&lt; Prev")}
      <h4>color/style</h4><div><input type="radio"><label>black #2</label> <input type="radio"><label>50% "red"?</label></div>
      <h2>Wig &amp; Cap ${asin.at(-1)}</h2><h4>Price: $11.0</h4><h4>Rating: N.A.</h4>
      ${buttons("Description", "Features", "Reviews", "Buy Now")}`),
  item_sub_page: ([, , , name]) => framed(`${buttons("Back to Search", "&lt; Prev")}<p> The ${name}. </p>`),
  done: ([, options]) => `<html><body><h1>Thanks</h1><p><pre>CODE</pre></p>
    <div style="display:none"><h4 id="asin">asin<pre>B1</pre></p><h4 id="goal-asin">asin<pre>SECRET</pre></p></div>
    <h3   id="reward">Your score (min 0.0, max 1.0)<pre>${JSON.parse(options)["color/style"] === "black #2" ? "1.0" : "0.5"}</pre></h3>
    <h4 hidden><div id="reward_info"><pre>SECRET</pre></div></h4></body></html>`,
};
const PARTS = { search_results: 2, item_page: 4, item_sub_page: 5, done: 2 };

/** A loopback server with the original's routes and markup. `intercept` may answer a request itself, by returning true. */
export async function startShop(intercept = () => false) {
  const requests = [];
  const sessions = new Set();
  const server = createServer((request, response) => {
    // Flask decodes a path before it splits it.
    const path = decodeURIComponent(new URL(request.url, "http://shop").pathname).slice(1).split("/");
    requests.push(path);
    if (intercept(path, response)) return;
    const [route, session, ...parts] = path;
    if (path.length === 1) {
      sessions.add(route);
      return response.end(framed('<button><i class="icon"></i>Search</button>', "<h2>WebShop</h2>"));
    }
    if (PARTS[route] !== parts.length) return response.writeHead(404).end();
    return sessions.has(session) ? response.end(PAGES[route](parts)) : response.writeHead(500).end();
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}
