// The panels, by scene.

import { change } from "./api.js";
import { cast } from "./cast.js";
import { h } from "./dom.js";
import { marks } from "./findings.js";
import { panelDialog } from "./panel.js";
import { set, state } from "./state.js";
import { atWork, describe, panels, placeOf } from "./story.js";
import { capital, editable, iconButton, open, picture } from "./widgets.js";

let dragged = null;
let target = null;

async function move(from, to, focus) {
  const order = panels().map(({ number }) => number).toSpliced(from - 1, 1).toSpliced(to - 1, 0, from);
  // Going to another scene makes a panel's card anew, and the keyboard's place must follow it.
  refocus = focus;
  await change({ op: "reorder", order });
}

let refocus = null;

function dragging({ number }) {
  const aim = (to) => to !== target && set(void (target = to));
  return {
    class: target === number && dragged !== number && (dragged < number ? "after" : "before"),
    ondragstart(event) {
      dragged = number;
      event.dataTransfer.effectAllowed = "move";
    },
    ondragover: () => dragged && aim(number),
    ondrop: () => dragged && dragged !== number && move(dragged, number),
    ondragend() {
      dragged = null;
      aim(null);
    },
  };
}

function frame(panel) {
  const place = atWork()?.panels.indexOf(panel.id) ?? -1;
  const preview = place === 0 && state.preview && h("img.preview", { src: state.preview, alt: "" });
  return h(
    "div.frame",
    { class: place >= 0 && "busy", draggable: "true" },
    panel.image
      ? picture(panel.image, describe(panel), { draggable: "false" })
      : preview || h("p.staging", null, panel.scene ? describe(panel) : "Not staged yet"),
    marks(panel),
    h("button.opener", { "aria-label": `Open panel ${panel.number}`, onclick: () => open(panelDialog(panel.id)) }),
  );
}

function card(panel, total) {
  const { id, number, locked } = panel;
  const mover = (name, way, to) =>
    iconButton(name, `Move panel ${number} ${way}`, () => to >= 1 && to <= total && move(number, to, `${id} ${way}`), {
      key: `${way} ${number}`,
      "aria-disabled": to < 1 || to > total,
      ref: (element) => refocus === `${id} ${way}` && queueMicrotask(() => ((refocus = null), element.focus())),
    });
  const caption = (text) => change({ op: "caption", panel: number, text });
  return h(
    "li.panel.card",
    { key: id, ...dragging(panel) },
    frame(panel),
    editable("textarea.caption", `Caption of panel ${number}`, panel.text, caption, { readonly: locked }),
    h(
      "footer",
      null,
      h("span.number", null, number),
      h("span.shot", null, panel.scene && panel.camera.shot),
      mover("back", "earlier", number - 1),
      mover("next", "later", number + 1),
      iconButton("redo", `Redo panel ${number}`, () => change({ op: "redo", panels: [number] }), {
        disabled: locked || !panel.image,
      }),
      iconButton(locked ? "lock" : "unlock", `Lock panel ${number}`, () => change({ op: locked ? "unlock" : "lock", panels: [number] }), {
        "aria-pressed": Boolean(locked),
      }),
    ),
  );
}

/** Neighbouring panels in one place. A story may come back to a scene. */
function runs(shown) {
  const found = [];
  for (const panel of shown) {
    if (found.length && (!panel.scene || found.at(-1)[0].scene === panel.scene)) found.at(-1).push(panel);
    else found.push([panel]);
  }
  return found;
}

function scene(own, total) {
  const place = placeOf(own[0]);
  const number = state.project.storyboard.scenes.indexOf(place) + 1;
  return h(
    "section.scene",
    null,
    h("h2", null, place ? [h("span.eyebrow", null, `Scene ${number}`), capital(place.description)] : "Pages"),
    h("ol.panels", null, own.map((panel) => card(panel, total))),
  );
}

export function board() {
  const shown = panels();
  const { length, storyboard, idea } = state.project;
  const unwritten = Array.from({ length: Math.min(12, length - storyboard.panels.length) }, () =>
    h("li.panel.card", null, h("div.frame", { class: atWork() && "busy" }), h("p.caption.quiet", null, "Not written yet")),
  );
  return h(
    "div.board",
    null,
    !storyboard.characters.length && idea && h("p.lead", null, `“${idea}”`),
    cast(),
    runs(shown).map((own) => scene(own, shown.length)),
    unwritten.length > 0 && h("ol.panels", null, unwritten),
    storyboard.not_drawn.length > 0 &&
      h(
        "details.undrawn",
        null,
        h("summary", null, "What the image model could not draw"),
        h("ul", null, storyboard.not_drawn.map((note) => h("li", null, note))),
      ),
  );
}
