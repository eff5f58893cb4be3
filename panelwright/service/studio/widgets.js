import { pictureUrl } from "./api.js";
import { h } from "./dom.js";
import { set } from "./state.js";

const ICONS = {
  back: "M15 5l-7 7 7 7",
  next: "M9 5l7 7-7 7",
  close: "M6 6l12 12M18 6L6 18",
  redo: "M19 12a7 7 0 1 1-2.3-5.2L19 9m0-5v5h-5",
  undo: "M9 5L4 10l5 5M4 10h10a5 5 0 0 1 0 10h-3",
  lock: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  unlock: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 6.7-1.4",
  pause: "M9 5v14M15 5v14",
  play: "M8 5l11 7-11 7z",
  stop: "M6 6h12v12H6z",
  book: "M12 7c-2-2-6-2-9-1v13c3-1 7-1 9 1 2-2 6-2 9-1V6c-3-1-7-1-9 1zM12 7v13",
  download: "M12 4v11m-5-4l5 5 5-5M5 20h14",
  picture: "M4 5h16v14H4zM4 16l5-5 4 4 2-2 5 5M15.5 9h.01",
  page: "M6 3h8l4 4v14H6zM9 12h6M9 16h6",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  bin: "M5 7h14M10 4h4M7 7l1 13h8l1-13",
  plus: "M12 5v14M5 12h14",
  send: "M12 19V5m-6 6l6-6 6 6",
};
const STATES = {
  queued: "Waiting its turn",
  running: "At work",
  paused: "Paused",
  waiting: "Waiting for you",
  done: "Finished",
  failed: "Failed",
  cancelled: "Stopped",
};

export const icon = (name) => h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: ICONS[name] }));
export const badge = (state) => h("span.badge", { class: state }, STATES[state]);
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const agentName = (agent) => (agent === "user" ? "You" : agent.split("_").map(capital).join(" "));
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const picture = (file, alt, props) => h("img", { src: pictureUrl(file), alt, loading: "lazy", ...props });
export const empty = (title, ...more) => h("div.empty", null, h("h2", null, title), more.map((one) => h("p", null, one)));
export const field = (label, control) => h("label.field", null, h("span", null, label), control);

export function button(label, onclick, { icon: name, ...props } = {}) {
  return h("button", { type: "button", onclick, ...props }, name && icon(name), h("span", null, label));
}

export function iconButton(name, label, onclick, props) {
  return h("button.tool", { type: "button", onclick, "aria-label": label, title: label, ...props }, icon(name));
}

/** `options` holds values, or pairs of a value and its label. */
export function select(options, props) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, capital(option)]));
  return h("select", props, pairs.map(([value, label]) => h("option", { key: value, value }, label)));
}

export function filePicker(label, name, accept, take) {
  const onchange = ({ target }) => {
    if (target.files.length) take([...target.files]);
    target.value = "";
  };
  return h("label.button", null, icon(name), label, h("input.unseen", { type: "file", accept, onchange }));
}

/** The props that make an element take dropped files. */
export function dropZone(take) {
  const mark = (event, over) => event.currentTarget.toggleAttribute("data-over", over);
  return {
    ondragover(event) {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      mark(event, true);
    },
    ondragleave: (event) => mark(event, false),
    ondrop(event) {
      event.preventDefault();
      mark(event, false);
      if (event.dataTransfer.files.length) take([...event.dataTransfer.files]);
    },
  };
}

/** Text that is edited where it stands. Enter or leaving saves it, and Escape takes the edit back. */
export function editable(tag, label, value, save, props) {
  return h(tag, {
    "aria-label": label,
    value,
    onkeydown(event) {
      if (event.key === "Escape" && event.target.value !== value) event.target.value = value;
      else if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      event.target.blur();
    },
    async onchange({ target }) {
      const text = target.value.trim();
      if (!text || text === value || !(await save(text))) target.value = value;
    },
    onblur: () => set(),
    ...(tag.startsWith("input") ? { type: "text" } : { rows: 3 }),
    ...props,
  });
}

export const open = (view) => set({ dialog: view });
export const close = () => document.querySelector("dialog")?.close();

export function dialog(kind, title, props, ...content) {
  return h(
    "dialog",
    {
      class: kind,
      "aria-label": title,
      ref: (element) => element.showModal(),
      onclose: () => set({ dialog: null }),
      ...props,
    },
    h("header", null, h("h2", null, title), iconButton("close", "Close", close)),
    content,
  );
}

/** A value that is fetched once for each `key`. It is undefined until it has come. */
export function lazy(load) {
  let held = {};
  return (key) => {
    if (held.key !== key) {
      const mine = (held = { key, value: undefined });
      load(key)
        .then((value) => (mine.value = value))
        .catch((error) => (mine.value = { error: error.message }))
        .finally(set.bind(null, {}));
    }
    return held.value;
  };
}

export const awaiting = (value, view) =>
  !value ? h("p.quiet", null, "Loading…") : value.error ? h("p.error", { role: "alert" }, value.error) : view(value);
