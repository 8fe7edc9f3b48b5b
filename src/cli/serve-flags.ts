export const SERVE_FLAGS = {};
