// Builds elements. A string always becomes a text node: nothing here parses HTML.

import { inPageWords } from "./messages.js";

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** el("p.note", { id: "a" }, "text", child). The attributes are optional. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...present(children));
  return node;
}

export const put = (node, ...children) => node.replaceChildren(...present(children));

export const button = (text, onclick, attributes) =>
  el("button", { type: "button", onclick, ...attributes }, text);

let fields = 0;

export function field(label, control) {
  control.id ||= `field-${++fields}`;
  return el("div.field", el("label", { for: control.id }, label), control);
}

/** Options are [value, text] pairs. */
export function select(options, chosen, attributes = {}) {
  const option = ([value, text]) =>
    el("option", { value: String(value), selected: String(value) === String(chosen) }, text);
  return el("select", attributes, options.map(option));
}

export function table(name, headings, rows) {
  const head = el(
    "tr",
    headings.map((text) => el("th", { scope: "col" }, text)),
  );
  const body = rows.map((cells) =>
    el(
      "tr",
      cells.map((cell, at) => el("td", { "data-heading": headings[at] }, cell)),
    ),
  );
  const frame = { tabindex: 0, role: "region", "aria-label": name };
  return el("div.table", frame, el("table", el("thead", head), el("tbody", body)));
}

export const facts = (pairs) =>
  el(
    "dl.facts",
    pairs.filter(Boolean).map(([name, value]) => el("div", el("dt", name), el("dd", value))),
  );

/** A message from the API, which puts the names of options in backticks. */
export const prose = (text) =>
  inPageWords(text)
    .split(/`([a-z_]+(?:=\w+)?)`/)
    .map((part, index) => (index % 2 ? el("code", part) : part));

export const warningList = (texts) =>
  el(
    "ul.warnings",
    texts.map((text) => el("li", prose(text))),
  );

export const link = (text, href) => el("a", { href }, text);

/** A page's title, which is also its tab's, with facts under it and `controls` beside it. */
export function title(text, about, ...controls) {
  document.title = `${text} · Novikoff`;
  const parts = present(about).flatMap((part, at) => (at ? [" · ", part] : [part]));
  const heading = el("div", el("h1", text), el("p.note", parts));
  return el("header.stack.title", el("div.heading", heading, el("div.controls", controls)));
}

export const section = (name, ...children) =>
  el("section.stack", { "aria-label": name }, el("h2", name), children);

/** A node that `build` fills, with what it gives. */
export function later(build, selector = "div.stack") {
  const node = el(selector);
  fill(node, async () => put(node, await build()));
  return node;
}

export const loading = (text = "Loading…") => el("p.loading", { role: "status" }, text);

export const failure = (error, retry) =>
  el(
    "div.error",
    { role: "alert" },
    el("p", prose(error.message)),
    retry && button("Try again", retry),
  );

/** Let `build` fill a node. Until then it shows that it is loading, and after a failure, why. */
export async function fill(node, build) {
  put(node, loading());
  try {
    await build(node);
  } catch (error) {
    put(
      node,
      failure(error, () => fill(node, build)),
    );
  }
}

/** Wrap `work` so that calls made while it runs come down to one more call after it. */
export function latestOnly(work) {
  let running = null;
  let isStale = false;
  const drain = async () => {
    try {
      while (isStale) {
        isStale = false;
        await work();
      }
    } finally {
      running = null;
    }
  };
  return () => {
    isStale = true;
    return (running ??= drain());
  };
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
