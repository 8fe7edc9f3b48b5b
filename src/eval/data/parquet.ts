import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects, parquetSchema } from "hyparquet";
import { compressors as codecs, decompressLz4Raw } from "hyparquet-compressors";
import { messageOf } from "../../core/errors.ts";
import type { Json, JsonObject } from "../../core/json.ts";
import { problem } from "../../files/problem.ts";
import type { Table } from "./types.ts";

const compressors = {
  ...codecs,
  // The library's decoder fails on an empty page, which a column of nulls has.
  LZ4_RAW: (input: Uint8Array, length: number) => (length === 0 ? new Uint8Array() : decompressLz4Raw(input, length)),
};

/** Holds one row group in memory at a time. */
export async function openParquet(path: string): Promise<Table> {
  const broken = (error: unknown): never => {
    throw problem(path, `this Parquet file cannot be read (${messageOf(error)}). Check that it is complete.`);
  };
  const { file, metadata, columns } = await readFooter(path).catch(broken);
  return {
    columns,
    place: ({ line }) => `${path}, row ${line}`,
    async *records() {
      let line = 0;
      for (const group of metadata.row_groups) {
        const range = { rowStart: line, rowEnd: line + Number(group.num_rows) };
        const rows = await parquetReadObjects({ file, metadata, compressors, ...range }).catch(broken);
        for (const row of rows) yield { line: ++line, fields: objectToJson(row) };
      }
    },
  };
}

async function readFooter(path: string) {
  const file = await asyncBufferFromFile(path);
  const metadata = await parquetMetadataAsync(file);
  return { file, metadata, columns: parquetSchema(metadata).children.map(({ element }) => element.name) };
}

function objectToJson(object: object): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, toJson(value)]));
}

function toJson(value: unknown): Json {
  if (typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value === "number") return Number.isNaN(value) ? null : Number.isFinite(value) ? value : String(value);
  if (value instanceof Date) return value.toJSON();
  if (value instanceof Uint8Array) return Buffer.from(value).toString("base64");
  if (Array.isArray(value)) return value.map(toJson);
  return typeof value === "object" && value !== null ? objectToJson(value) : null;
}
