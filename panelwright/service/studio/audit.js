// The open findings, and both indices by round.

import { ask } from "./api.js";
import { h } from "./dom.js";
import { findingList, marks } from "./findings.js";
import { state } from "./state.js";
import { describe, panels } from "./story.js";
import { button, empty, picture } from "./widgets.js";

const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [380, 150, 34, 18, 26];
const SHOWN = 10;

function plot(title, points, low, unit) {
  const x = (at) => LEFT + ((at + 0.5) * (WIDTH - LEFT)) / points.length;
  const y = (value) => TOP + ((100 - value) / (100 - low)) * (HEIGHT - TOP - BOTTOM);
  const label = `${title}: ${points.map(({ name, value }) => `${name}, ${value}${unit}`).join("; ")}`;
  return h(
    "svg.plot",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label },
    [low, (low + 100) / 2, 100].map((value) => [
      h("line", { x1: LEFT, x2: WIDTH, y1: y(value), y2: y(value) }),
      h("text", { x: LEFT - 8, y: y(value) + 4, "text-anchor": "end" }, value),
    ]),
    h("polyline", { points: points.map(({ value }, at) => `${x(at)},${y(value)}`).join(" ") }),
    points.map(({ name, value }, at) => [
      h("circle", { cx: x(at), cy: y(value), r: 4 }),
      h("text.value", { x: x(at), y: y(value) - 8, "text-anchor": "middle" }, value),
      h("text", { x: x(at), y: HEIGHT - 6, "text-anchor": "middle" }, points.length > 6 ? name.replace("round ", "") : name),
    ]),
  );
}

function index(title, meaning, read, unit) {
  const points = state.entries
    .map(({ result }) => result?.consistency)
    .filter((scores) => scores && read(scores) !== null)
    .map((scores, at) => ({ name: scores.round ? `round ${scores.round}` : at ? "audit" : "draft", value: read(scores) }))
    .slice(-SHOWN);
  const low = Math.min(80, 20 * Math.floor(Math.min(...points.map(({ value }) => value)) / 20));
  const now = read(state.project.storyboard.consistency);
  return h(
    "section.index.card",
    null,
    h("h2", null, title, h("b", null, now === null ? "–" : `${now}${unit}`)),
    h("p.quiet", null, meaning),
    points.length > 0 && plot(title, points, low, unit),
  );
}

function faulty(panel) {
  return h(
    "section.faulty.card",
    { key: panel.id },
    h("div.frame", null, picture(panel.image, describe(panel)), marks(panel)),
    h("div.stack", null, h("h2", null, `Panel ${panel.number}`), findingList(panel)),
  );
}

export function audit() {
  const { storyboard, state: now } = state.project;
  if (storyboard.consistency.dino_index === null && !state.entries.some(({ result }) => result?.consistency)) {
    return empty("Nothing has been checked yet", "Once the panels are drawn, the Auditor holds every figure to its sheet.");
  }
  const open = panels().filter(({ findings }) => findings.length);
  const onModel = ({ on_model }) => (on_model === null ? null : Math.round(100 * on_model));
  const disabled = now !== "done";
  return h(
    "div.audit.stack",
    null,
    h(
      "div.pair",
      null,
      index("On model", "The share of figures that match their sheet.", onModel, "%"),
      index("DINO index", "How alike panels and sheets are overall. It misses small faults.", (one) => one.dino_index, ""),
    ),
    h(
      "div.row",
      null,
      button("Check again", () => ask("audit"), { disabled }),
      button("Repair them all", () => ask("repair"), { disabled: disabled || !open.length }),
    ),
    open.length ? open.map(faulty) : empty(disabled ? "No open findings so far" : "No open findings"),
  );
}
