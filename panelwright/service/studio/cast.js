// The sheets that every panel is held to.

import { change, upload } from "./api.js";
import { h } from "./dom.js";
import { state } from "./state.js";
import { atWork } from "./story.js";
import { button, capital, dialog, dropZone, editable, field, filePicker, open, picture } from "./widgets.js";

const adopt = (who) => (files) =>
  change(async () => ({ op: "adopt", who, pictures: await Promise.all(files.map((file) => upload(file))) }));

function portrait({ id, name, reference }) {
  // A later sheet of someone has their id and a number.
  const sheet = atWork()?.sheet;
  const busy = sheet === id || (!reference && sheet?.replace(/-\d+$/, "") === id);
  const preview = busy && state.preview && h("img", { src: state.preview, alt: "" });
  return h(
    "span.portrait",
    { class: busy && "busy" },
    reference ? picture(reference, `The sheet for ${name}`) : preview || h("span", { "aria-hidden": true }, [...name][0]),
  );
}

const sheetDialog = (id) => () => {
  const { characters, props } = state.project.storyboard;
  const one = [...characters, ...props].find((other) => other.id === id);
  if (!one) return null;
  const rename = (name) => change({ op: "rename", who: id, name });
  const replace = (by) => change({ op: "replace", who: id, by });
  return dialog(
    "sheet",
    capital(one.name),
    dropZone(adopt(id)),
    h(
      "div.sides",
      null,
      portrait(one),
      h(
        "div.stack",
        null,
        one.category && field("Name", editable("input", null, one.name, rename)),
        field("Look", editable("textarea", null, one.description ?? one.name, replace)),
        h(
          "div.row",
          null,
          button("Another design", () => change({ op: "redesign", who: id }), { icon: "redo" }),
          filePicker("Use my picture", "picture", "image/*", adopt(id)),
        ),
        h("p.quiet", null, "Or drop a picture here. Every panel that shows them follows."),
      ),
    ),
  );
};

function member(one) {
  return h(
    "li",
    { key: one.id },
    h(
      "button.member",
      { onclick: () => open(sheetDialog(one.id)), ...dropZone(adopt(one.id)) },
      portrait(one),
      h("span", null, h("b", null, capital(one.name)), h("small", null, one.category ?? "prop")),
    ),
  );
}

function place(scene, at) {
  const name = `Scene ${at + 1}`;
  const words = h("span", null, h("b", null, name), h("small", null, scene.light));
  return h("li", { key: scene.id }, h("div.member.place", { title: scene.description }, portrait({ ...scene, name }), words));
}

export function cast() {
  const { characters, props, scenes } = state.project.storyboard;
  const members = [...characters, ...props.filter(({ reference }) => reference)];
  return h("ul.cast", { "aria-label": "Cast and places" }, members.map(member), scenes.map(place));
}
