import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { CoppiceError } from "../core/errors.ts";

const BUILT = new URL("../../dist/viewer/page/", import.meta.url);

/** The parts of the whole page. With a snapshot it needs no server, and its policy lets it reach none. */
export function* pageDocument(snapshot?: Iterable<string>): Generator<string> {
  // Either of these would end the script element, or change how its end is found.
  const script = built("viewer.js")
    .replaceAll(/<(?=\/script|!--)/gi, "\\x3c")
    .replaceAll("\r", "");
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${hash("sha256", script, "base64")}'`,
    "style-src 'unsafe-inline'",
    "font-src data:",
    "img-src data:",
    `connect-src ${snapshot ? "'none'" : "'self'"}`,
    "base-uri 'none'",
    "form-action 'none'",
  ];
  yield `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Coppice</title>
<link rel="icon" href="${ICON}">
<style>${built("viewer.css")}</style>
</head>
<body>
<div id="page"><noscript>This page needs JavaScript.</noscript></div>
`;
  if (snapshot) {
    yield '<script id="snapshot" type="text/plain">';
    yield* snapshot;
    yield "</script>\n";
  }
  yield `<script>${script}</script>
</body>
</html>
`;
}

const ICON = `data:image/svg+xml,${encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16" fill="none" stroke="#2f8f5b" stroke-width="2" stroke-linecap="round"><path d="M8 14V2M8 14c0-4-5-4-5-9M8 14c0-4 5-4 5-9"/></svg>',
)}`;

function built(name: string): string {
  try {
    return readFileSync(new URL(name, BUILT), "utf8");
  } catch (cause) {
    throw new CoppiceError("input", 'The viewer\'s page has not been built. Run "npm run build".', { cause });
  }
}
