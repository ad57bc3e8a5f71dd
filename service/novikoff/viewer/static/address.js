// The view, kept in the page's address so that a link reproduces it.

// Browsers refuse a page that rewrites its address many times a second.
const PAUSE_MS = 350;
const LEAVING_MS = 10_000;

const query = new URLSearchParams(location.search);
let written = null;
let pausing = false;

function write() {
  const target = query.size ? `./?${query}` : "./";
  if (pausing || target === written) return;
  history.replaceState(null, "", (written = target));
  pausing = true;
  setTimeout(() => {
    pausing = false;
    write();
  }, PAUSE_MS);
}

// A link that is followed during a pause must still leave the last view behind it.
addEventListener(
  "click",
  ({ target }) => target.closest("a") && pausing && history.replaceState(null, "", `./?${query}`),
  true,
);

export const address = {
  get: (name) => query.get(name),
  getAll: (name) => query.getAll(name),

  whole(name, least, most, fallback) {
    const text = query.get(name) ?? "";
    return /^\d+$/.test(text) ? Math.min(most, Math.max(least, Number(text))) : fallback;
  },

  set(values) {
    for (const [name, value] of Object.entries(values)) {
      if (value == null || Array.isArray(value)) query.delete(name);
      if (Array.isArray(value)) value.forEach((one) => query.append(name, one));
      else if (value != null) query.set(name, value);
    }
    write();
  },
};

/** linkTo({ run: id }). It is relative, so that a proxy may serve the page under a prefix. */
export const linkTo = (values) => `./?${new URLSearchParams(values)}`;

/** While the browser is on its way to another page, a promise that ends if this one is back. */
export let leaving = null;

function leave(go) {
  leaving = new Promise((resolve) => {
    addEventListener("pageshow", resolve, { once: true });
    // Nothing tells a page that the user has stopped the browser.
    setTimeout(resolve, LEAVING_MS);
  });
  go();
}

export const goTo = (values) => leave(() => location.assign(linkTo(values)));
export const reload = () => leave(() => location.reload());
