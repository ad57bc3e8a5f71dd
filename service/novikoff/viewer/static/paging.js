// A table of one of the API's lists, a page at a time, which keeps itself fresh.

import { address } from "./address.js";
import { get, isPending } from "./api.js";
import { button, el, failure, latestOnly, loading, put, table } from "./dom.js";

const REFRESH_MS = 1000;

/**
 * `things` names the list in the answer. `query` and `empty` are functions, since filters change.
 * `cells(item)` gives a row, and `prepare(page)` may first fetch what the rows need.
 * On a phone each row becomes a card, unless the table `isGrid`.
 */
export function pagedTable(name, path, things, options) {
  const { headings, cells, empty, query, prepare, limit = 10, isLive = isPending } = options;
  // The address holds the cursor of each page so far, since the API's pages only lead on.
  const parameter = `${name.toLowerCase().replaceAll(" ", "_")}_page`;
  const [body, cursors] = [el("div", loading()), address.getAll(parameter)];
  const frame = table(name, headings, []);
  let [next, timer, rows] = [null, null, new Map()];

  async function read(cursor) {
    let page = { next: cursor };
    do page = await get(path, { ...query?.(), limit, cursor: page.next });
    while (!page[things].length && page.next !== null);
    return page;
  }

  /** The page may have been emptied meanwhile, or its cursor mangled in the address. */
  async function readNearest() {
    while (cursors.length) {
      const cursor = cursors.at(-1);
      const page = await read(cursor).catch((error) =>
        error.facts?.status === 422 ? null : Promise.reject(error),
      );
      if (page?.[things].length) return page;
      if (cursor === cursors.at(-1)) cursors.pop();
    }
    return read();
  }

  const refresh = latestOnly(async () => {
    clearTimeout(timer);
    try {
      const page = await readNearest();
      await prepare?.(page);
      show(page[things]);
      next = page.next;
      [back.disabled, on.disabled] = [!cursors.length, next === null];
      pager.hidden = back.disabled && on.disabled;
      place.textContent = `Page ${cursors.length + 1}`;
      address.set({ [parameter]: cursors });
      if (page[things].some(isLive)) timer = setTimeout(refresh, REFRESH_MS);
    } catch (error) {
      put(body, failure(error, refresh));
    }
  });

  // What has not changed stays in place. Replacing it would lose a click on it, and the focus.
  function show(items) {
    if (!items.length) return put(body, el("p.empty", empty()));
    const keyOf = (item) => item.row ?? item.id ?? `${item.name} ${item.version}`;
    rows = new Map(items.map((item) => [keyOf(item), rowOf(item, rows.get(keyOf(item)))]));
    const [parent, wanted] = [frame.querySelector("tbody"), [...rows.values()]];
    for (const row of [...parent.rows]) if (!wanted.includes(row)) row.remove();
    wanted.forEach((row, at) => {
      if (parent.rows[at] !== row) parent.insertBefore(row, parent.rows[at] ?? null);
    });
    if (frame.parentNode !== body) put(body, frame);
  }

  function rowOf(item, row) {
    const fresh = cells(item).map((cell, at) => el("td", { "data-heading": headings[at] }, cell));
    fresh.forEach(
      (cell, at) => row?.cells[at].isEqualNode(cell) || row?.cells[at].replaceWith(cell),
    );
    return row ?? el("tr", fresh);
  }

  function turn(cursor) {
    if (cursor === undefined) cursors.pop();
    else if (cursor !== cursors.at(-1)) cursors.push(cursor);
    refresh();
  }

  function restart() {
    cursors.length = 0;
    return refresh();
  }

  const [back, on] = [button("Previous", () => turn()), button("Next", () => turn(next))];
  const place = el("span.note", { role: "status" });
  const about = { "aria-label": `Pages of ${name}`, hidden: true };
  const pager = el("nav.controls", about, back, on, place);
  addEventListener("pageshow", (event) => event.persisted && refresh());
  refresh();
  const node = el(options.isGrid ? "div.stack.list" : "div.stack.list.cards", body, pager);
  return { node, refresh, restart };
}
