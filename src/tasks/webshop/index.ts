import { defineTask } from "../define.ts";

export const webshop = (_options: object = {}) => defineTask({ name: "webshop" });
