export type { McpServer } from "../mcp/server.ts";
export { type McpTools, mcpTools } from "../mcp/tools.ts";
export { wikipediaTools } from "../wikipedia/tools.ts";
export { calculator } from "./calculator.ts";
export { documentSearch } from "./documents.ts";
export { markTools } from "./marks.ts";
