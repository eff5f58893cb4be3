// One panel, close up.

import { change, get, projectUrl, upload } from "./api.js";
import { h } from "./dom.js";
import { findingList, marks } from "./findings.js";
import { maskPainter } from "./mask.js";
import { set, state } from "./state.js";
import { atWork, describe, nameOf, panels, placeOf } from "./story.js";
import { showTranscriptOf } from "./transcript.js";
import { agentName, awaiting, button, capital, close, dialog, editable, field, filePicker, lazy, picture, select } from "./widgets.js";

const SHOTS = ["wide", "medium", "close-up"];
const LIGHTS = ["day", "sunset", "night", "rain"];
const MOODS = ["happy", "excited", "sad", "surprised", "angry"];

function figure({ subject, action, mood }, direct) {
  const name = nameOf(subject);
  const act = (fields) => direct({ op: "act", who: subject, ...fields });
  return h(
    "div.pair",
    { key: subject },
    field(`What ${name} does`, editable("input", null, action, (text) => act({ action: text }))),
    field(`How ${name} feels`, select(MOODS, { value: mood, onchange: ({ target }) => act({ mood: target.value }) })),
  );
}

function staging(panel) {
  const { number, image, takes } = panel;
  const direct = (fields) => change({ ...fields, panels: [number] });
  const choice = (options, value, op, name) =>
    select(options, { value, onchange: ({ target }) => direct({ op, [name]: target.value }) });
  const withFile = (op) => ([file]) => change(async () => ({ op, panel: number, picture: await upload(file) }));
  const take = (file, at) =>
    h(
      "button",
      { "aria-pressed": file === image, onclick: () => change({ op: "choose", panel: number, take: at + 1 }) },
      picture(file, `Take ${at + 1}`),
    );
  return h(
    "fieldset.stack",
    { disabled: panel.locked || !panel.scene },
    panel.locked && h("p.quiet", null, "This panel is locked, so nothing changes it."),
    findingList(panel),
    takes.length > 0 && h("div.takes", null, takes.map(take)),
    field("Place", editable("input", null, placeOf(panel)?.description ?? "", (place) => direct({ op: "relocate", place }))),
    h(
      "div.pair",
      null,
      field("Camera", choice(SHOTS, panel.camera.shot, "redo", "shot")),
      field("Light", choice(LIGHTS, panel.light, "relight", "light")),
    ),
    panel.appearances.filter(({ subject }) => panel.characters.includes(subject)).map((one) => figure(one, direct)),
    h(
      "div.row",
      null,
      button("Three takes", () => direct({ op: "redo", takes: 3 }), { icon: "redo" }),
      filePicker("Follow my sketch", "picture", "image/*", withFile("follow")),
      filePicker("Use my picture", "picture", "image/*", withFile("put-back")),
      button("Add a panel after", () => (close(), change({ op: "insert", after: number })), { icon: "plus" }),
      button("Delete", () => (close(), direct({ op: "delete" })), { icon: "bin" }),
    ),
  );
}

function explanation({ asked, sources, steps, repairs, decisions, undrawn }, id) {
  const step = ({ file, agent, prompt, seed, model }) =>
    h(
      "li",
      null,
      picture(file, ""),
      h("div", null, h("b", null, agentName(agent)), h("span.quiet", null, prompt ? ` seed ${seed}` : ` with ${model}`), h("p.code", null, prompt)),
    );
  const source = ({ name, picture: file }) => file && h("figure", null, picture(file, ""), h("figcaption", null, capital(name)));
  return h(
    "div.why.stack",
    null,
    h("h3", null, "The plan asks for"),
    h("p", null, asked),
    undrawn.length > 0 && h("p.quiet", null, `The image model could not draw: ${undrawn.join(", ")}.`),
    h("h3", null, "It is held to"),
    h("div.row", null, sources.map(source)),
    steps.length > 0 && [h("h3", null, "It was made in these steps"), h("ol.steps", null, steps.map(step))],
    repairs.map(({ round, method, outcome }) => h("p", null, `Repair round ${round}, ${method}: ${outcome}.`)),
    h("h3", null, "What the agents decided"),
    decisions.map(({ agent, text }) => h("p.lines", null, h("b", null, `${agentName(agent)}: `), text)),
    button("See every tool call", () => showTranscriptOf(id)),
  );
}

export function panelDialog(id) {
  const why = lazy(() => get(`${projectUrl()}/panels/${encodeURIComponent(id)}/why`));
  const mask = maskPainter();
  let side = "Staging";
  return () => {
    const panel = panels().find((one) => one.id === id);
    if (!panel) return null;
    const sides = {
      Staging: () => staging(panel),
      ...(panel.image && !panel.locked && { "Paint a mask": () => mask.controls(panel) }),
      "Why does it look like this?": () => awaiting(why(panel.image ?? state.entries.length), (it) => explanation(it, id)),
    };
    const painting = side === "Paint a mask" && side in sides;
    const tab = (name) => button(name, () => set(void (side = name)), { "aria-pressed": name === side });
    return dialog(
      "closeup",
      `Panel ${panel.number}`,
      { style: `--aspect: ${state.project.aspect}` },
      h(
        "div.sides",
        null,
        h(
          "figure",
          null,
          h(
            "div.frame",
            { class: atWork()?.panels.includes(id) && "busy" },
            panel.image ? picture(panel.image, describe(panel)) : h("p.staging", null, describe(panel)),
            painting ? mask.canvas() : marks(panel),
          ),
          h("figcaption.caption", null, panel.text),
        ),
        h("div.stack", null, h("div.tabs", null, Object.keys(sides).map(tab)), (sides[side] ?? sides.Staging)()),
      ),
    );
  };
}
