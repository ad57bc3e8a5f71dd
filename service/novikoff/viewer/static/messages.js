// The API's messages name its fields. The page says them as it labels them.

const NAME = "[a-z]+(?:_[a-z]+)*";
// Users' text in double quotes, then a name: in backticks, with a value, first in a sentence, or
// with an underscore.
const PARTS = new RegExp(
  `("[^"]*"|\`${NAME}(?:=\\w+)?\`|\\b${NAME}=\\w+|(?<=^|\\. )${NAME}(?=:? )|\\b[a-z]+_${NAME}\\b)`,
);

function labelled(part) {
  const [name, value] = part.replaceAll("`", "").split("=");
  const controls = [...document.querySelectorAll(`[name="${name}"], [data-names~="${name}"]`)];
  // Two forms may have a field of one name. The message is for the one that is in use.
  const control = controls.find((one) => one.form?.contains(document.activeElement)) ?? controls[0];
  const label = control?.labels?.[0]?.textContent;
  const choice = [...(control?.options ?? [])].find((option) => option.value === value)?.text;
  return label && `“${label}${value ? `: ${choice ?? value}` : ""}”`;
}

// What only a program can do: a sentence that asks for a request, or the end of one that names it.
const ROUTE = String.raw`(?:PUT or )?(?:GET|POST|PUT|PATCH|DELETE) /v1/`;
const REST = String.raw`(?:[^."]|\.(?=\S))*`;
const REQUESTS = [
  [/ To (?:switch|publish it) anyway, send `force: true`\./g, ""],
  [/ if `use` names it\./g, " if you choose it."],
  [new RegExp(`: ${ROUTE}${REST}`, "g"), ""],
  [new RegExp(`(?<=\\.) (?=[A-Z])[^."]*${ROUTE}${REST}\\.`, "g"), ""],
];

/** Names a feature of the dataset that the page is about. */
export let featureName = (name) => name;

export function nameFeaturesBy(namer) {
  featureName = namer;
}

function withoutRequests(text) {
  for (const [pattern, rest] of REQUESTS) text = text.replace(pattern, rest);
  return text;
}

const withPageColumns = (text) =>
  text.replace(/(?:\b[Cc]olumn )?"(x\d+)"/g, (said, name) =>
    featureName(name) === name ? said : featureName(name),
  );

export const inPageWords = (text) =>
  withPageColumns(withoutRequests(text))
    .split(PARTS)
    .map((part, at) => (at % 2 && part[0] !== '"' && labelled(part)) || part)
    .join("")
    .replace(/(“[^”]+”) or \1/g, "$1");

// An explanation speaks of the validation, the training, some classifiers in turn, and what to try.
const STARTS = [
  /\d+ of \d+ classifiers/,
  /(?:Converged|Stopped|Settled) /,
  /(?:"(?:[^"\\]|\\.)*"|\S+) against the rest: /,
  /For the (?:best model|others)|A (?:run with validation|validated or)/,
];
// With an even number of quotation marks to come, a place is not within a label.
const BREAKS = new RegExp(
  `(?<=\\.) (?=${STARTS.map((start) => start.source).join("|")})(?=[^"]*(?:"[^"]*"[^"]*)*$)`,
);
const COMMANDS = /: POST \/v1\/\S+, or novikoff [a-z -]+\./g;

export const paragraphsOf = ({ explanation, error }) =>
  (explanation ?? error ?? "").replace(COMMANDS, " from the dataset's page.").split(BREAKS);

/** An audit calls the rows that its separator gets wrong by the name of their field. */
export const inAuditWords = (text) =>
  text
    .replace("Dropping `rows`", "Dropping those rows")
    .replace("among `rows`", "among the few rows")
    .replaceAll("`rows`", "that set");
