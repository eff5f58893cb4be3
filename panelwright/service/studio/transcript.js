// What each agent did, turn by turn.

import { pageUrl } from "./api.js";
import { h } from "./dom.js";
import { set, state } from "./state.js";
import { panels } from "./story.js";
import { agentName, button, empty, field, picture, select } from "./widgets.js";

const PAGE = 60;
let view = {};

function fresh(panel = "") {
  view = { name: state.route.name, agent: "", panel, limit: PAGE, opened: new Set() };
}

export function showTranscriptOf(panel) {
  fresh(panel);
  location.hash = pageUrl(state.route.name, "transcript");
}

/** An assignment with all that came of it. The user's entries may arrive in the middle of one, and stand alone. */
function turns() {
  const found = [];
  let current;
  for (const entry of state.entries) {
    if (entry.kind === "assignment") found.push((current = { ...entry, ids: [...entry.inputs.ids], lines: [] }));
    else if (entry.agent !== current?.agent) found.push({ ...entry, text: "", ids: [], lines: [entry] });
    else {
      current.lines.push(entry);
      if (entry.kind === "decision") current.ids.push(...(entry.result?.panels ?? []));
    }
  }
  return found;
}

/** The words sent to the image model, wherever in a request they lie. */
function prompts(value) {
  if (!value || typeof value !== "object") return [];
  return "token" in value && value.text ? [value.text] : Object.values(value).flatMap(prompts);
}

const thumbnails = ({ pictures, agent }) =>
  pictures.length > 0 && h("div.thumbnails", null, pictures.slice(0, 12).map((file) => picture(file, `Made by the ${agentName(agent)}`)));

function call(entry) {
  const { id, text, seconds, reused, inputs, result } = entry;
  const ontoggle = ({ target }) => set(void view.opened[target.open ? "add" : "delete"](id));
  const json = (title, value) => [h("h3", null, title), h("pre", { tabindex: 0 }, JSON.stringify(value, null, 2))];
  const said = view.opened.has(id) ? [...new Set(prompts(inputs))] : [];
  return h(
    "details.call",
    { key: id, ontoggle, open: view.opened.has(id) },
    h("summary", null, h("code", null, text), h("span.quiet", null, reused ? "from an earlier call" : `${seconds} s`)),
    said.length > 0 && [h("h3", null, "Prompts"), said.map((prompt) => h("p.code", null, prompt))],
    view.opened.has(id) && [thumbnails(entry), json("Given", inputs), json("Returned", result)],
  );
}

function turn({ id, agent, text, time, lines }) {
  const line = (entry) =>
    entry.kind === "call" ? call(entry) : [h("p.lines", { class: entry.kind === "failure" && "error" }, entry.text), thumbnails(entry)];
  return h(
    "li.turn",
    { key: id, class: agent },
    h(
      "header",
      null,
      h("h2", null, agentName(agent)),
      h("span.quiet", null, text),
      h("time.quiet", { datetime: time }, new Date(time).toLocaleTimeString()),
    ),
    lines.map(line),
  );
}

export function transcript() {
  if (view.name !== state.route.name) fresh();
  const all = turns();
  const shown = all.filter(({ agent, ids }) => (!view.agent || agent === view.agent) && (!view.panel || ids.includes(view.panel)));
  const filter = (name, options) => select(options, { value: view[name], onchange: ({ target }) => set(void (view[name] = target.value)) });
  const agents = [...new Set(all.map(({ agent }) => agent))].map((agent) => [agent, agentName(agent)]);
  return h(
    "div.transcript.stack",
    null,
    h(
      "div.row",
      null,
      field("Agent", filter("agent", [["", "Everyone"], ...agents])),
      field("Panel", filter("panel", [["", "Every panel"], ...panels().map(({ id, number }) => [id, `Panel ${number}`])])),
    ),
    shown.length
      ? h("ol.timeline", { "aria-label": "Turns, newest first" }, shown.slice(-view.limit).reverse().map(turn))
      : empty("No turn matches"),
    shown.length > view.limit && button("Show earlier turns", () => set(void (view.limit += PAGE))),
  );
}
