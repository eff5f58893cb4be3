// The form that starts a story.

import { attempt, pageUrl, post, upload } from "./api.js";
import { h } from "./dom.js";
import { set, state } from "./state.js";
import { dropZone, field, filePicker, icon, iconButton, select } from "./widgets.js";

const STYLES = ["flat illustration", "watercolor painting", "pencil sketch", "comic book style", "black and white"];
const SHAPES = [["1:1", "Square"], ["4:3", "Landscape"], ["16:9", "Widescreen"], ["3:4", "Portrait"]];
const draft = { source: null, references: [], sending: false };

function attach(files) {
  for (const file of files) {
    const name = file.name.replace(/\.[^.]*$/, "");
    if (state.offer.sources.includes(file.name.slice(name.length).toLowerCase())) draft.source = file;
    else draft.references.push({ file, name, url: URL.createObjectURL(file) });
  }
  set();
}

function detach(reference) {
  URL.revokeObjectURL(reference.url);
  draft.references = draft.references.filter((one) => one !== reference);
  set();
}

async function create(form) {
  const { idea, panels, style, story_style, review, aspect, profile } = Object.fromEntries(new FormData(form));
  const references = new Map();
  for (const { name, file } of draft.references) references.set(name, [...(references.get(name) ?? []), await upload(file)]);
  const { name } = await post("/api/projects", {
    ...(draft.source ? { source: await upload(draft.source) } : { idea }),
    panels: Number(panels) || null,
    story_style: story_style || null,
    aspect,
    profile,
    style: style.trim() || null,
    review: Boolean(review),
    references: Object.fromEntries(references),
  });
  draft.source = null;
  draft.references.forEach(detach);
  location.hash = pageUrl(name);
}

async function onsubmit(event) {
  event.preventDefault();
  if (draft.sending) return;
  draft.sending = true;
  set();
  await attempt(() => create(event.target));
  draft.sending = false;
  set();
}

export function submitOnEnter(event) {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  event.target.form.requestSubmit();
}

function reference(one) {
  const oninput = ({ target }) => (one.name = target.value);
  return h(
    "li",
    { key: one.url },
    h("img", { src: one.url, alt: one.file.name }),
    field("Who is this?", h("input", { type: "text", value: one.name, required: true, oninput })),
    iconButton("close", `Remove ${one.file.name}`, () => detach(one)),
  );
}

function opening() {
  if (draft.source) {
    const remove = () => set(void (draft.source = null));
    return h("p.source", null, icon("page"), draft.source.name, iconButton("close", "Remove this file", remove));
  }
  return h("textarea", {
    name: "idea",
    "aria-label": "Your story, in a line",
    placeholder: "A fox finds a lantern that shows the way home…",
    maxlength: state.offer.limits.text,
    rows: 2,
    required: true,
    onkeydown: submitOnEnter,
  });
}

export function composer() {
  const { limits, profiles, sources } = state.offer;
  // A script knows its own length and kind.
  const written = Boolean(draft.source);
  const length = { name: "panels", type: "number", value: written ? "" : 6, min: 1, max: limits.panels, placeholder: "Auto" };
  const kinds = [...(written ? [["", "As written"]] : []), "picture book", "comic", "film"];
  return h(
    "form.composer.card",
    { onsubmit, ...dropZone(attach) },
    opening(),
    h("ul.references", null, draft.references.map(reference)),
    h(
      "div.choices",
      null,
      field("Panels", h("input", length)),
      field("Told as a", select(kinds, { name: "story_style", key: written })),
      field("Drawn as", h("input", { name: "style", type: "text", list: "styles", placeholder: "Any style" })),
      h("datalist", { id: "styles" }, STYLES.map((value) => h("option", { value }))),
      field("Shape", select(SHAPES, { name: "aspect" })),
      profiles.length > 1 && field("Profile", select(profiles.map((name) => [name, name]), { name: "profile" })),
    ),
    h(
      "footer",
      null,
      filePicker("Character picture", "picture", "image/*", attach),
      filePicker("Script or story", "page", sources.join(","), attach),
      h("label.check", null, h("input", { name: "review", type: "checkbox" }), "Let me edit the plan first"),
      h("button.primary", { "aria-disabled": draft.sending }, draft.sending ? "Starting…" : "Make the storyboard"),
    ),
  );
}
