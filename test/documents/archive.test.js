import { expect, test } from "vitest";
import { checkArchive } from "../../src/files/archive.ts";
import { zipOfBlanks } from "./zip.js";

const check = (bytes) => checkArchive("a.docx", bytes, 5);

test("an archive within the limit passes", async () => {
  await expect(check(zipOfBlanks("a.xml", 5))).resolves.toBeUndefined();
});

test("an archive that unpacks to gigabytes is refused, whatever its headers say", async () => {
  await expect(check(zipOfBlanks("a.xml", 3000))).rejects.toThrow("a.docx: it unpacks to more than the limit of 5 MB");
  await expect(check(zipOfBlanks("a.xml", 3000, 1))).rejects.toThrow(/a.docx: the file is damaged \(too many bytes/);
});

test("an archive that was cut short is called damaged", async () => {
  await expect(check(zipOfBlanks("a.xml", 1).subarray(0, 500))).rejects.toThrow("a.docx: the file is damaged");
});
