// The API key, asked for when the server refuses a call and kept until the tab closes.

import { el, field } from "./dom.js";

const NAME = "novikoff-key";
let asking = null;

export const storedKey = () => sessionStorage.getItem(NAME);

export function forgetKey() {
  sessionStorage.removeItem(NAME);
  location.reload();
}

/** A page that `isBuilt` fits the old key's role and workspace, so it is loaded anew. */
export function askForKey(isBuilt) {
  asking ??= new Promise((resolve) => {
    const input = el("input", {
      type: "password",
      autocomplete: "off",
      required: true,
      pattern: "[ -~]+",
    });
    const onsubmit = (event) => {
      event.preventDefault();
      sessionStorage.setItem(NAME, input.value.trim());
      if (isBuilt) return location.reload();
      dialog.remove();
      asking = null;
      resolve();
    };
    const form = el(
      "form.stack",
      { onsubmit },
      el("h2", { id: "key-title" }, "This server needs an API key"),
      el("p.note", "Its operator can give you one. It is kept until you close this tab."),
      storedKey() !== null &&
        el("p.error", { role: "alert" }, "The server does not know that key."),
      field("API key", input),
      el("button.primary", "Continue"),
    );
    // Nothing behind the dialog works without a key, so Escape does not dismiss it.
    const onclose = () => dialog.isConnected && dialog.showModal();
    const dialog = el("dialog", { "aria-labelledby": "key-title", onclose }, form);
    document.body.append(dialog);
    dialog.showModal();
  });
  return asking;
}
