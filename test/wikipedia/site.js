// A stand-in for MediaWiki's API.
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";

const ARTICLES = {
  "Orla Venn": { extract: "Orla Venn is a painter.\n\n\n== Life ==\nShe was born in Skarn." },
  "Q&A": { extract: "Q&A is a film." },
  C: { extract: "C is a letter." },
  Ell: { extract: "Ell may refer to:", pageprops: { disambiguation: "" } },
};
const REDIRECTS = { Venn: "Orla Venn" };

function queryFor({ titles, redirects, srsearch, srwhat }) {
  if (titles !== undefined) {
    const [named] = titles.split(/[|#]/);
    const title = (redirects && REDIRECTS[named]) || named;
    return { pages: [ARTICLES[title] ? { pageid: 1, title, ...ARTICLES[title] } : { title, missing: true }] };
  }
  const near = Object.keys(ARTICLES).filter((title) => title.toLowerCase() === srsearch.toLowerCase());
  const found = srwhat === "nearmatch" ? near : srsearch === "Ell" ? ["Ell", "Ell (river)", "Ell (unit)"] : [];
  return { search: found.map((title) => ({ ns: 0, title })) };
}

/** A wiki on loopback. Its first replies are `troubles`, each [status, body, headers]. */
export async function wiki(troubles = [], options = {}) {
  const site = { requests: [], peak: 0 };
  let inFlight = 0;
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
    const parameters = Object.fromEntries(searchParams);
    const count = site.requests.push({ pathname, parameters, headers: request.headers, at: performance.now() });
    site.peak = Math.max(site.peak, ++inFlight);
    await sleep(3);
    inFlight--;
    const [status, body, headers] = troubles[count - 1] ?? [200, { query: queryFor(parameters) }];
    response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(site, { options: { url, contact: "me@example.org", rate: 600_000, ...options } });
}
