// The convergence theorem, checked against this run.

import { isPending } from "../../api.js";
import { el, facts, loading, put } from "../../dom.js";
import { count, number, whole } from "../../format.js";
import { rules } from "../../rules.js";
import { COLOURS, INK } from "../../plot/figure.js";

// Past this ratio, a linear scale would flatten the lower curve onto the axis.
const LOG_RATIO = 30;

const boundText = (bound) =>
  bound !== null && bound < 1e12 ? whole(Math.floor(bound)) : number(bound);

function coveredRules() {
  const named = (rule) => (rule.is_dual ? "its dual form" : `the ${rule.title.toLowerCase()}`);
  return new Intl.ListFormat("en").format(rules.filter((rule) => rule.has_theorem).map(named));
}

export class Proof {
  constructor(chartOf) {
    this.charts = [chartOf("w·u never falls below kηγ"), chartOf("‖w‖² never rises above kη²R²")];
    this.summary = el("div.stack");
    this.curves = el(
      "div.pair",
      this.charts.map((chart) => chart.node),
    );
    this.node = el(
      "section.stack.theorem",
      el("h2", "The proof"),
      el("div.card.sections", this.summary, this.curves),
    );
  }

  describe(bound, source) {
    this.hasCurves = Boolean(bound.applies && bound.separator);
    this.node.hidden = bound.separable === false || Boolean(bound.isUnread);
    if (this.hasCurves) this.summary.after(this.curves);
    else this.curves.remove();
    if (isPending(bound)) return put(this.summary, loading("Computing the bound…"));
    const figures =
      bound.separator &&
      facts([
        ["Updates, k", whole(source.total)],
        ["Bound, R²/γ²", boundText(bound.bound)],
        ["Radius, R", number(bound.radius)],
        ["Margin, γ", number(bound.margin)],
      ]);
    if (!this.hasCurves || bound.bound === null) {
      const beyond = `The theorem covers ${coveredRules()}, from zero and without class weights. It promises nothing for this run.`;
      return put(
        this.summary,
        el("p", bound.separator && !bound.applies ? beyond : (bound.explanation ?? bound.error)),
        figures,
      );
    }
    const share = source.total / Math.max(Math.floor(bound.bound), 1);
    const made = `This run made ${count(source.total, "update")}`;
    const outcome = bound.holds
      ? `${made}, ${number(100 * share, 2)}% of that.`
      : `${made}: rounding has broken the theorem's exact arithmetic.`;
    put(
      this.summary,
      el(
        "p",
        `On this data the rule can make at most ${boundText(bound.bound)} updates. ${outcome}`,
      ),
      el("progress", {
        value: Math.min(share, 1),
        "aria-label": "Updates as a share of the bound",
      }),
      figures,
    );
  }

  show(x, steps) {
    if (!this.hasCurves) return;
    const values = (name) => steps.map((step) => step.theorem?.[name]);
    const draw = (chart, [name, field], [limitName, limitField], about) => {
      const [y, limit] = [values(field), values(limitField)];
      const ratio = y.at(-1) / limit.at(-1);
      const log = ratio > 0 && Math.max(ratio, 1 / ratio) > LOG_RATIO;
      const lines = [
        { name, y, colour: COLOURS[0] },
        { name: limitName, y: limit, colour: INK, dash: "dash" },
      ];
      chart.show(x, lines, {
        log,
        caption: about + (log ? " The scale is logarithmic." : ""),
      });
    };
    draw(
      this.charts[0],
      ["w·u", "alignment"],
      ["kηγ", "alignment_floor"],
      "Each update moves w at least ηγ along the best separator u." +
        (values("alignment_floor").at(-1) < 0
          ? " Here γ is smaller than rounding can be, and the floor is lowered to allow for that."
          : ""),
    );
    draw(
      this.charts[1],
      ["‖w‖²", "norm_squared"],
      ["kη²R²", "norm_squared_ceiling"],
      "Yet w grows slowly. As w·u ≤ ‖w‖, both can hold only while k ≤ R²/γ².",
    );
  }
}
