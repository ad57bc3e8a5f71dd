// Buttons and forms that call the API. Each runs once at a time, and says beside itself what failed.

import { leaving } from "./address.js";
import { button, el, failure } from "./dom.js";

const failures = new WeakMap();

async function attempt(control, work) {
  // Not `disabled`, which would drop the keyboard's focus.
  if (control.ariaDisabled) return;
  control.ariaDisabled = true;
  const anchor = control.closest(".table") ?? control.closest(".heading, .controls") ?? control;
  failures.get(anchor)?.remove();
  try {
    await work();
    await leaving;
  } catch (error) {
    failures.set(anchor, failure(error));
    anchor.after(failures.get(anchor));
  }
  control.ariaDisabled = null;
}

/** With a `question`, the user must first agree to it. */
export function action(text, work, { question, ...attributes } = {}) {
  // The second half of a double click may fall on a button that the first half brought up.
  const onclick = ({ detail: clicks }) =>
    clicks < 2 && !node.ariaDisabled && (!question || confirm(question)) && attempt(node, work);
  const node = button(text, onclick, attributes);
  return node;
}

/** form("form.stack", "Its name", work, ...children), which hold a button that submits it. */
export function form(selector, name, work, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    attempt(event.submitter ?? event.target.querySelector("button:not([type])"), work);
  };
  return el(selector, { onsubmit, "aria-label": name }, children);
}
