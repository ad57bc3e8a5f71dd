// The step on show, and the range of steps that the slider and the charts span.

import { address } from "../address.js";

const clamp = (value, least, most) => Math.min(most, Math.max(least, Math.round(value)));

/** Sends the events "step" and "range". */
export class Timeline extends EventTarget {
  constructor(total) {
    super();
    this.total = total;
    this.from = address.whole("from", 0, Math.max(total - 1, 0), 0);
    this.to = address.whole("to", Math.min(this.from + 1, total), total, total);
    this.step = address.whole("step", this.from, this.to, this.to);
  }

  get span() {
    return this.to - this.from;
  }

  get isZoomed() {
    return this.span < this.total;
  }

  /** A step outside the range takes the range along. */
  goTo(wanted) {
    this.step = clamp(wanted, 0, this.total);
    address.set({ step: this.step });
    if (this.step < this.from || this.step > this.to) this.zoomBy(1);
    this.dispatchEvent(new Event("step"));
  }

  zoomTo(from, to) {
    this.from = clamp(from, 0, Math.max(this.total - 1, 0));
    this.to = clamp(to, this.from + 1, this.total);
    address.set(this.isZoomed ? { from: this.from, to: this.to } : { from: null, to: null });
    this.dispatchEvent(new Event("range"));
    if (this.step < this.from || this.step > this.to)
      this.goTo(clamp(this.step, this.from, this.to));
  }

  zoomBy(factor) {
    const span = clamp(this.span / factor, Math.min(this.span, 10), this.total);
    const from = clamp(this.step - span / 2, 0, this.total - span);
    this.zoomTo(from, from + span);
  }
}
