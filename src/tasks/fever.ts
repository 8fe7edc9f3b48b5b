import { defineTask } from "./define.ts";

export const fever = (_options: object = {}) => defineTask({ name: "fever" });
