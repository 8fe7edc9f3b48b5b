export async function workerCommand(_flags: object): Promise<number> {
  throw new Error("Not built.");
}
