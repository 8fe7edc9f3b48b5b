// An MCP server that speaks protocol 2026-07-28 and nothing older. With the argument "stdio" it runs as a command.
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const textParts = (texts) => texts.map((text) => ({ type: "text", text }));

export function modernServer() {
  const server = new McpServer({ name: "maps", version: "1" });
  const inputSchema = z.object({ point: z.tuple([z.number(), z.number()]) });
  const outputSchema = z.object({ city: z.string(), north: z.number() });
  server.registerTool("locate", { inputSchema, outputSchema }, ({ point: [north] }) => ({
    content: textParts(["Found 1 place."]),
    structuredContent: { city: "Oslo", north },
  }));
  server.registerTool(
    "echo",
    { inputSchema: z.object({ texts: z.array(z.string()), structuredContent: z.any() }) },
    ({ texts, structuredContent }) => ({ content: textParts(texts), structuredContent }),
  );
  return server;
}

if (process.argv[2] === "stdio") serveStdio(modernServer, { legacy: "reject" });
