import { defineTask } from "./define.ts";

export const hotpotqa = (_options: object = {}) => defineTask({ name: "hotpotqa" });
