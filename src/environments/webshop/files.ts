import { openJson, readMembers } from "../../files/json.ts";
import { problem } from "../../files/problem.ts";
import { openText } from "../../files/text.ts";
import type { Source } from "./catalogue.ts";

const LIMIT = {
  megabytes: 256,
  advice: "The native shop holds it in memory. Use a part of it, or the original server with url=.",
};

/** Products as a list, whether the file is one or is JSON Lines, or attributes as an object. */
export async function readShopFile(path: string): Promise<Source> {
  const file = await openText(path, LIMIT);
  if (file.head.trim() === "") throw problem(path, "the file is empty.");
  const json = await openJson(file);
  if (json.shape === "object") {
    const members = await readMembers(json);
    return { name: path, value: "asin" in members ? [members] : members };
  }
  const products: unknown[] = [];
  for await (const { value } of json.parts()) products.push(value);
  return { name: path, value: products };
}
