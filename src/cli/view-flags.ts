import { KINDS } from "../config/settings.ts";

const LAST_PORT = 65_535;

function readPort(text: string): number | undefined {
  const port = KINDS.whole.read(text);
  return port !== undefined && port <= LAST_PORT ? port : undefined;
}

export const VIEW_FLAGS = {
  port: {
    value: "N",
    help: "the port on 127.0.0.1 (default: 7420, or any that is free)",
    expects: `a port from 0 to ${LAST_PORT}`,
    read: readPort,
  },
  noOpen: { help: "print the address, and open no browser" },
};
