// Who is at the page, so that it offers only what their key may do.

import { get } from "./api.js";
import { button, put } from "./dom.js";
import { forgetKey, storedKey } from "./key.js";

/** False until `loadCaller` has ended. */
export let mayWrite = false;

export async function loadCaller() {
  const { name, role, workspace } = await get("/v1/whoami");
  mayWrite = role === "write" || role === "admin";
  if (!storedKey() || !name) return;
  const about = `Key ${name}, with the role ${role} in the workspace ${workspace}.`;
  put(document.querySelector("footer"), about, button("Use another key", forgetKey));
}
