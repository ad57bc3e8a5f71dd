// Calls to the public API.

import { askForKey, storedKey } from "./key.js";

// The server has stored the change, but could not read its full answer.
const RECEIPT = "application/vnd.novikoff.receipt+json";

export class Problem extends Error {
  constructor(detail, facts = {}) {
    super(detail);
    this.facts = facts;
  }
}

export function url(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    [value ?? []].flat().map((one) => [name, String(one)]),
  );
  return pairs.length ? `.${path}?${new URLSearchParams(pairs)}` : `.${path}`;
}

// A label or a seed may be an integer that a Number would round.
function parse(text) {
  if (!/[:,[]-?\d{16,}[,\]}]/.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_, value, context) => {
    const isRounded = /^-?\d+$/.test(context?.source ?? "") && !Number.isSafeInteger(value);
    return isRounded ? BigInt(context.source) : value;
  });
}

export function stringify(json) {
  const exact = (value) => JSON.rawJSON?.(String(value)) ?? Number(value);
  return JSON.stringify(json, (_, value) => (typeof value === "bigint" ? exact(value) : value));
}

let hasBeenAnswered = false;

export async function send(method, path, { query, json, body, wait, once } = {}) {
  for (;;) {
    const key = storedKey();
    const headers = {
      ...(key && { Authorization: `Bearer ${key}` }),
      ...(json && { "Content-Type": "application/json" }),
      ...(once && { "Idempotency-Key": once }),
      ...(wait && { Prefer: `wait=${wait}` }),
    };
    const request = { method, headers, body: json ? stringify(json) : body };
    const response = await fetch(url(path, query), request).catch(() => {
      throw new Problem("The server did not answer. Check that it is running.");
    });
    const isReceipt = response.headers.get("Content-Type") === RECEIPT;
    const stored = isReceipt && response.headers.get("Location");
    if (stored) return send("GET", stored);
    hasBeenAnswered ||= response.ok;
    if (response.ok) return response;
    if (response.status !== 401) throw await problemOf(response);
    if (hasBeenAnswered || key === storedKey()) await askForKey(hasBeenAnswered);
  }
}

async function problemOf(response) {
  const facts = await response.json().catch(() => ({}));
  return new Problem(facts.detail ?? `The server answered ${response.status}.`, facts);
}

export async function call(method, path, options) {
  const text = await (await send(method, path, options)).text();
  return text ? parse(text) : null;
}

// Over plain HTTP to another machine, a page has no `crypto.randomUUID`.
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** The keys of the requests to create something whose outcome is unknown, by what they ask for. */
const unanswered = new Map();

/**
 * POST something new, from `json` or from a `file`. If the answer is lost, the same request is
 * later sent with the same Idempotency-Key, and so makes no second one.
 */
export async function create(path, { file, ...options } = {}) {
  const sent = file && [file.name, file.size, file.lastModified];
  const asked = stringify([path, options.query, options.json, sent]);
  if (!unanswered.has(asked)) unanswered.set(asked, newKey());
  const body = file && new FormData();
  body?.append("file", file);
  const made = await call("POST", path, { ...options, body, once: unanswered.get(asked) }).catch(
    (error) => {
      if (error.facts?.status < 500) unanswered.delete(asked);
      throw error;
    },
  );
  unanswered.delete(asked);
  return made;
}

export const get = (path, query) => call("GET", path, { query });

/** Follow `next` to the end, since any page may be short or empty. Gives the pages as one. */
export async function getAll(path, things, query) {
  let page = await get(path, query);
  let items = page[things];
  while (page.next !== null) {
    page = await get(path, { ...query, cursor: page.next });
    items = items.concat(page[things]);
  }
  return { ...page, [things]: items };
}

export const isPending = (work) => work.status === "queued" || work.status === "running";
export const pathOf = (things, id) => `/v1/${things}/${encodeURIComponent(id)}`;

/** Null if it has been deleted. */
export const find = (things, id) =>
  get(pathOf(things, id)).catch((error) =>
    error.facts?.status === 404 ? null : Promise.reject(error),
  );
