// Draws a layer of a plot: { kind, name, x, y, colour }. A null in `x` parts two shapes.

const DASHES = { dash: "6 4", dot: "2 3", dashdot: "8 3 2 3" };
const SYMBOLS = {
  circle: (r) => `m${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`,
  triangle: (r) => `m0 ${-1.1 * r}l${r} ${1.8 * r}h${-2 * r}z`,
  square: (r) => `m${-r} ${-r}h${2 * r}v${2 * r}h${-2 * r}z`,
  diamond: (r) => `m0 ${-r}l${r} ${r}l${-r} ${r}l${-r} ${-r}z`,
  cross: (r) => `m${-r} ${-r}l${2 * r} ${2 * r}m0 ${-2 * r}l${-2 * r} ${2 * r}`,
};
const BAR_WIDTH = 0.6;

export function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes))
    if (value != null) node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

const joined = (places) =>
  places.map((place, at) => (place ? `${places[at - 1] ? "L" : "M"}${place}` : "")).join("");

const KINDS = {
  line: ({ colour, width = 2, dash }, places) => ({
    d: joined(places),
    fill: "none",
    stroke: colour,
    "stroke-width": width,
    "stroke-dasharray": DASHES[dash],
  }),
  area: ({ colour }, places) => ({ d: joined(places), fill: colour }),
  bars: ({ colour }, places, [across, up]) => {
    const width = BAR_WIDTH * (across(1) - across(0));
    const bar = ([x, y]) => `M${x - width / 2} ${up(0)}V${y}h${width}V${up(0)}z`;
    return { d: places.filter(Boolean).map(bar).join(""), fill: colour };
  },
  points: ({ colour, fill = colour, symbol = "circle", size, width = 1, opacity }, places) => ({
    d: places.map((place) => (place ? `M${place}${SYMBOLS[symbol](size / 2)}` : "")).join(""),
    fill,
    stroke: colour,
    "stroke-width": width,
    opacity,
  }),
};

export function drawLayer(layer, scales) {
  const places = layer.x.map((x, at) => {
    const place = [scales[0](x), scales[1](layer.y[at])];
    return place.every(Number.isFinite) && place.map((pixel) => Math.round(pixel * 10) / 10);
  });
  const caption = (text, at) => {
    const [x, y] = places[at] || [];
    return places[at] && svg("text", { x, y: y - layer.size / 2 - 4, class: "middle" }, text);
  };
  const shape = svg("path", KINDS[layer.kind](layer, places, scales));
  return svg("g", { "data-name": layer.name }, shape, layer.captions?.map(caption));
}
