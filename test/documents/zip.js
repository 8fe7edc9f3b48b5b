import { constants, deflateRawSync } from "node:zlib";

const MB = 2 ** 20;

/** Deflated blanks, at a thousandth of their size. */
export function deflatedBlanks(megabytes) {
  const block = deflateRawSync(Buffer.alloc(MB, " "), { finishFlush: constants.Z_FULL_FLUSH });
  return Buffer.concat([...Array(megabytes).fill(block), deflateRawSync("")]);
}

/** A zip archive of one entry that unpacks to `megabytes`, and whose headers say `declared`. */
export function zipOfBlanks(name, megabytes, declared = megabytes) {
  const data = deflatedBlanks(megabytes);
  const shared = Buffer.alloc(26);
  shared.writeUInt16LE(20, 0);
  shared.writeUInt16LE(8, 4);
  shared.writeUInt32LE(data.length, 14);
  shared.writeUInt32LE(declared * MB, 18);
  shared.writeUInt16LE(name.length, 22);
  const local = Buffer.concat([Buffer.from("504b0304", "hex"), shared, Buffer.from(name), data]);
  const central = Buffer.concat([Buffer.from("504b01021400", "hex"), shared, Buffer.alloc(14), Buffer.from(name)]);
  const end = Buffer.from("504b0506000000000100010000000000000000000000", "hex");
  end.writeUInt32LE(central.length, 12);
  end.writeUInt32LE(local.length, 16);
  return Buffer.concat([local, central, end]);
}
