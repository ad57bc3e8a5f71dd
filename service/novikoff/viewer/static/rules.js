// The rules, as the server describes them. The page goes by their traits, never by their names.

import { get } from "./api.js";
import { KERNELS, hasKernel } from "./format.js";

/** Empty until `loadRules` has ended. The first is the default. */
export let rules = [];

export async function loadRules() {
  if (!rules.length) ({ rules } = await get("/v1/rules"));
}

export const ruleOf = (params) => rules.find((rule) => rule.name === params.algorithm);

export const ruleName = (run) =>
  hasKernel(run) ? `${KERNELS[run.params.kernel.type]} kernel` : ruleOf(run.params).title;

/** The numbers that tune a rule's steps. Like the cap on seconds, a tolerance is left to the API. */
export const tuningOf = (rule) =>
  rule.numeric_parameters.filter(({ name }) => name !== "tolerance");
