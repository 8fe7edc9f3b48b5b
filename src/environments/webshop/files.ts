import { readJsonFile } from "../../files/json-file.ts";
import { problem } from "../../files/problem.ts";
import type { Source } from "./catalogue.ts";

const SHOP_FILE = {
  forms: "WebShop's products and attributes are JSON, and products may be JSON Lines.",
  megabytes: 256,
  ifLarger: "The native shop holds it in memory. Use a part of it, or the original server with url=.",
};

/** One JSON value. JSON Lines is the list of its lines. */
export async function readJson(path: string): Promise<Source> {
  const values: unknown[] = [];
  for await (const { value } of readJsonFile(path, SHOP_FILE)) values.push(value);
  const [first] = values;
  if (first === undefined) throw problem(path, "the file is empty.");
  const isList = values.length > 1 || "asin" in Object(first);
  return { name: path, value: isList ? values : first };
}
