// The slider and buttons that move through the steps.

import { button, el, sleep } from "../dom.js";
import { whole } from "../format.js";

const MOST_FRAMES = 200;
const PLAY_MS = 12_000;
const SLOWEST_FRAME_MS = 700;

/** `drawn` gives a promise that the step on show has been drawn, so that play never runs ahead. */
export function player(timeline, drawn) {
  let playing = null;

  function pause() {
    playing = null;
    play.textContent = "Play";
  }

  async function start() {
    const turn = (playing = Symbol());
    play.textContent = "Pause";
    const advance = () => timeline.goTo(Math.min(timeline.to, timeline.step + stride()));
    if (timeline.step === timeline.to) timeline.goTo(timeline.from);
    else advance();
    while (playing === turn && timeline.step < timeline.to) {
      await Promise.all([
        drawn(),
        sleep(Math.min(SLOWEST_FRAME_MS, (PLAY_MS * stride()) / timeline.span)),
      ]);
      if (!node.isConnected) return;
      if (playing === turn) advance();
    }
    if (playing === turn) pause();
  }

  function goTo(step) {
    pause();
    timeline.goTo(step);
  }

  function update() {
    Object.assign(slider, { min: timeline.from, max: timeline.to });
    slider.value = exact.value = timeline.step;
    const parts = [
      timeline.isZoomed &&
        `The slider spans steps ${whole(timeline.from)} to ${whole(timeline.to)}.`,
      stride() > 1 &&
        `Play shows one step in ${whole(stride())}. Zoom the charts in to see them all.`,
    ];
    note.textContent = parts.filter(Boolean).join(" ");
  }

  const stride = () => Math.ceil(timeline.span / MOST_FRAMES);
  const play = el(
    "button.primary",
    { type: "button", disabled: !timeline.total, onclick: () => (playing ? pause() : start()) },
    "Play",
  );
  const slider = el("input", {
    type: "range",
    "aria-label": "Step",
    oninput: () => goTo(Number(slider.value)),
  });
  const exact = el("input", {
    type: "number",
    min: 0,
    max: timeline.total,
    "aria-label": "Go to step",
    onchange: () => goTo(exact.value === "" ? timeline.step : Number(exact.value)),
  });
  exact.style.width = `${String(timeline.total).length + 6}ch`;
  const note = el("p.note");
  const node = el(
    "div.player",
    play,
    button("‹", () => goTo(timeline.step - 1), { "aria-label": "Step back" }),
    button("›", () => goTo(timeline.step + 1), { "aria-label": "Step forward" }),
    slider,
    el("span.position", exact, el("span.note", `of ${whole(timeline.total)}`)),
    note,
  );
  timeline.addEventListener("step", update);
  timeline.addEventListener("range", update);
  update();
  return node;
}
