import { CoppiceError } from "../../core/errors.ts";

export type Sdk = Awaited<ReturnType<typeof loadSdk>>;

/** The parts of the optional MCP package that are used here. */
export async function loadSdk() {
  try {
    return {
      ...(await import("@modelcontextprotocol/client")),
      ...(await import("@modelcontextprotocol/client/stdio")),
    };
  } catch (error) {
    const message =
      "MCP servers need a package that could not be loaded. Run: npm install @modelcontextprotocol/client";
    throw new CoppiceError("input", message, { cause: error });
  }
}
