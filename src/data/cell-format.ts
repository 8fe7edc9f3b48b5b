import { dateToSerial } from "hucre";
import { format, getFormatDateInfo } from "numfmt";
import { asKept } from "./numbers.ts";
import type { NumberCell } from "./types.ts";

/** Formats that each computer shows in its own country's way, so that the file does not say what its user saw. */
const BY_COUNTRY = /^m\/d\/yyyy(?: h:mm)?$|^\[\$-(?:F800|x-sysdate)\]/i;
/** The country beside a currency's sign says whose currency it is, and leaves the decimal mark alone. */
const CURRENCY_COUNTRY = /(?<=\[\$[^\]-]+)-[^\]]+(?=\])/g;

/** What a workbook's number or date stands for, and the text that its format shows. */
export function numberCell(given: number | Date, numFmt = "General", is1904 = false): NumberCell {
  const isGeneral = /^(?:general|@)$/i.test(numFmt);
  if (typeof given === "number") {
    const value = asKept(given);
    return { value, numFmt, text: isGeneral ? String(value) : shown(numFmt, value) };
  }
  const { year, month, day } = getFormatDateInfo(numFmt);
  const isTime = !(isGeneral || year || month || day);
  // A time or a duration counts from zero, whichever day the workbook calls that.
  const value = asKept(dateToSerial(given, isTime && is1904));
  if (isTime) return { value, numFmt, text: shown(numFmt, value) };
  const date = given.toISOString().replace(/(?:T00:00:00)?\.\d+Z$/, "");
  if (isGeneral) return { value, numFmt: date.includes("T") ? "yyyy-mm-dd hh:mm:ss" : "yyyy-mm-dd", text: date, date };
  return { value, numFmt, text: BY_COUNTRY.test(numFmt) ? date : shown(numFmt, value), date };
}

function shown(numFmt: string, value: number): string {
  const options = { invalid: String(value), overflow: String(value), throws: false };
  return format(numFmt.replace(CURRENCY_COUNTRY, ""), value, options).trim();
}
