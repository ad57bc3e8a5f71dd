// What the user has chosen to do with a dataset's rows. The browser keeps it, for all its tabs.

export const DROP = "drop";

const keyOf = (id) => `novikoff-choices-${id}`;

export const forgetChoices = (id) => localStorage.removeItem(keyOf(id));

export class Choices {
  /** From a row's number to DROP, or to the place of its new label. */
  rows = new Map();
  /** The id of the revision that just these choices have made, if any. */
  revisionId = null;

  constructor(dataset) {
    this.dataset = dataset;
    this.#load();
    addEventListener("storage", () => this.#load());
    addEventListener("pageshow", () => this.#load());
  }

  /** Takes [row, choice] pairs. An empty choice keeps its row. */
  choose(pairs) {
    for (const [row, choice] of pairs) {
      if (choice) this.rows.set(row, choice);
      else this.rows.delete(row);
    }
    if (pairs.length) this.keep(null);
  }

  keep(revisionId) {
    this.revisionId = revisionId;
    const stored = JSON.stringify({ rows: [...this.rows], revisionId });
    forgetChoices(this.dataset.id);
    try {
      if (this.rows.size) localStorage.setItem(keyOf(this.dataset.id), stored);
    } catch {
      // The browser's storage is full, so the choices last only as long as the page.
    }
    this.onchange?.();
  }

  /** The choices, as the API takes them. */
  get revision() {
    const entries = [...this.rows];
    return {
      drop_rows: entries.filter(([, choice]) => choice === DROP).map(([row]) => row),
      relabel: entries
        .filter(([, choice]) => choice !== DROP)
        .map(([row, at]) => ({ row, label: this.dataset.labels[at].label })),
    };
  }

  #load() {
    const stored = JSON.parse(localStorage.getItem(keyOf(this.dataset.id)));
    [this.rows, this.revisionId] = [new Map(stored?.rows), stored?.revisionId];
    this.onchange?.();
  }
}
