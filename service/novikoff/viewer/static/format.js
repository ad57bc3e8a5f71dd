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

export const runName = (run) => run.name || `Run ${run.id.slice(-6)}`;

/** A name from the API, such as learning_rate, in words. */
export const words = (name) => name.replaceAll("_", " ");
export const heading = (name) => name[0].toUpperCase() + words(name.slice(1));

export const KERNELS = { linear: "Linear", polynomial: "Polynomial", rbf: "RBF" };

/** With landmarks the kernel is in the features, and the run is linear in those. */
export const hasKernel = ({ params }) => params.kernel.type !== "linear" && !params.landmarks;
