export async function serveCommand(_flags: object): Promise<number> {
  throw new Error("Not built.");
}
