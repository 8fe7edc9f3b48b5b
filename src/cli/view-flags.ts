export const VIEW_FLAGS = {};
