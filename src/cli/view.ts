export async function viewCommand(_flags: object): Promise<number> {
  throw new Error("Not built.");
}
