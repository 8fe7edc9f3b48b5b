export const WORKER_FLAGS = {};
