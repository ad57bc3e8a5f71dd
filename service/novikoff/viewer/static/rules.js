// The rules, as the server describes them. The page goes by their traits, never by their names.

import { get } from "./api.js";
import { KERNELS, hasKernel } from "./format.js";

/** Empty until `loadRules` has ended. The first is the default. */
export let rules = [];

export async function loadRules() {
  if (!rules.length) ({ rules } = await get("/v1/rules"));
}

/** Whether it takes a few steps over all rows, each of which is an iteration of a solver. */
export const isSolved = (params) => params.solver === "newton" || isStreamed(params);

/** Whether it reads its rows a part at a time. It then has no verdict, no bound and no loss. */
export const isStreamed = (params) => params.solver === "streaming";

/** The list gives a rule's pace row by row, where it has that way too. */
export function ruleOf(params) {
  const rule = rules.find((one) => one.name === params.algorithm);
  return isSolved(params) ? { ...rule, pace: "once_an_epoch" } : rule;
}

/** A rule with no way to go row by row. With several labels, its classifiers are one fit. */
export const isOnlySolved = ({ algorithm }) => {
  const { pace, parameters } = ruleOf({ algorithm });
  return parameters.includes("solver") && pace === "once_an_epoch";
};

export const ruleName = (run) =>
  hasKernel(run) ? `${KERNELS[run.params.kernel.type]} kernel` : ruleOf(run.params).title;

/** The numbers that tune a rule's steps. Like the cap on seconds, a tolerance is left to the API. */
export const tuningOf = (rule) =>
  rule.numeric_parameters.filter(({ name }) => name !== "tolerance");
