export { wikipediaTools } from "./environments/wikipedia/tools.ts";
export { calculator } from "./tools/calculator/index.ts";
export { documentSearch } from "./tools/document-search.ts";
export { markTools } from "./tools/marks.ts";
export type { McpServer } from "./tools/mcp/server.ts";
export { type McpTools, mcpTools } from "./tools/mcp/tools.ts";
