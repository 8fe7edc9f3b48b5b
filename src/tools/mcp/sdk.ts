import { CoppiceError } from "../../core/errors.ts";

export type Sdk = Awaited<ReturnType<typeof loadSdk>>;

/** The parts of the optional MCP package that are used here. */
export async function loadSdk() {
  try {
    return {
      ...(await import("@modelcontextprotocol/sdk/client/index.js")),
      ...(await import("@modelcontextprotocol/sdk/client/stdio.js")),
      ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
      ...(await import("@modelcontextprotocol/sdk/shared/stdio.js")),
    };
  } catch (error) {
    const message = "MCP servers need a package that could not be loaded. Run: npm install @modelcontextprotocol/sdk";
    throw new CoppiceError("input", message, { cause: error });
  }
}
