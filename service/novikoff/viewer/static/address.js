// The view, kept in the page's address so that a link reproduces it.

// Browsers refuse a page that rewrites its address many times a second.
const PAUSE_MS = 350;

const query = new URLSearchParams(location.search);
let written = null;
let pausing = false;

function write() {
  const target = query.size ? `/?${query}` : "/";
  if (pausing || target === written) return;
  history.replaceState(null, "", (written = target));
  pausing = true;
  setTimeout(() => {
    pausing = false;
    write();
  }, PAUSE_MS);
}

export const address = {
  get: (name) => query.get(name),

  whole(name, least, most, fallback) {
    const text = query.get(name) ?? "";
    return /^\d+$/.test(text) ? Math.min(most, Math.max(least, Number(text))) : fallback;
  },

  set(values) {
    for (const [name, value] of Object.entries(values)) {
      if (value == null) query.delete(name);
      else query.set(name, value);
    }
    write();
  },
};

export const runLink = (id) => `/?${new URLSearchParams({ run: id })}`;
