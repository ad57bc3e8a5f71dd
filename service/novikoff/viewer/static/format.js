// Numbers and names, as people read them.

const NONE = "–";

export const whole = (value) => value.toLocaleString("en-US");

export function number(value, digits = 4) {
  if (!Number.isFinite(value)) return NONE;
  const size = Math.abs(value);
  let text = String(size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
  if (size >= 1e9 || (size > 0 && size < 1e-4)) {
    text = value.toExponential(digits - 1).replace(/\.?0*e\+?/, "e");
  }
  return text.replaceAll("-", "−");
}

/** What something adds, with its sign. It is rounded to `decimals` first, if those are given. */
export function signed(value, digits = 3, decimals = null) {
  const rounded = decimals === null ? value : Number(value.toFixed(decimals));
  return (rounded > 0 ? "+" : "") + number(rounded, digits);
}

/** Rounded down, so that 100% means every row. */
export const percent = (share) =>
  share == null ? NONE : `${Math.floor(share * 1000 + 1e-9) / 10}%`;

export const count = (n, thing) => `${whole(n)} ${thing}${n === 1 ? "" : "s"}`;

export function duration(seconds) {
  if (seconds < 1) return `${number(seconds * 1000, 2)} ms`;
  return seconds < 120 ? `${number(seconds, 3)} s` : `${number(seconds / 60, 3)} min`;
}

export const moment = (text) =>
  new Date(text).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export const shortened = (text, most) =>
  text.length > most ? `${text.slice(0, most - 1)}…` : text;

/** A blank name would make a link that nobody can see. */
export const nameOf = (kind, { name, id }) => name?.trim() || `${kind} ${id.slice(-6)}`;
export const runName = (run) => nameOf("Run", run);
export const datasetName = (dataset) => nameOf("Dataset", dataset);

export const METRICS = {
  accuracy: "Accuracy",
  balanced_accuracy: "Balanced accuracy",
  f1: "F1",
  roc_auc: "ROC AUC",
  average_precision: "Average precision",
  log_loss: "Log loss",
};

const OF_POSITIVE_LABEL = ["f1", "roc_auc", "average_precision"];

/** A metric's name, with the label that it is about if it is about one. */
export const metricName = (metric, label) =>
  label != null && OF_POSITIVE_LABEL.includes(metric)
    ? `${METRICS[metric]} for ${shortened(String(label), 40)}`
    : METRICS[metric];

/** The label of a run's lone classifier. */
export const positiveLabel = ({ classifiers }) =>
  classifiers.length === 1 ? classifiers[0].positive_label : null;

/** Only a perfect figure is shown as 1. */
export function figure(metric, value) {
  if (metric.endsWith("accuracy")) return percent(value);
  const isNearlyOne = OF_POSITIVE_LABEL.includes(metric) && value > 0.999 && value < 1 - 1e-9;
  return number(isNearlyOne ? 0.999 : value, 3);
}

/** A parameter's value, such as a kernel, in a few words. */
export function setting(value) {
  if (value === null || value === undefined) return NONE;
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return shortened(value.map(setting).join(", "), 60);
  if (typeof value !== "object") return typeof value === "number" ? number(value) : String(value);
  return Object.entries(value)
    .map(([name, one]) => `${words(name)} ${setting(one)}`)
    .join(", ");
}

/** A name from the API, such as learning_rate, in words. */
export const words = (name) => name.replaceAll("_", " ");
export const heading = (name) => name[0].toUpperCase() + words(name.slice(1));

export const KERNELS = { linear: "Linear", polynomial: "Polynomial", rbf: "RBF" };

/** With landmarks the kernel is in the features, and the run is linear in those. */
export const hasKernel = ({ params }) => params.kernel.type !== "linear" && !params.landmarks;
