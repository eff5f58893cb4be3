import { attempt, get, pageUrl, pictureUrl, post, projectUrl, send } from "./api.js";
import { composer } from "./composer.js";
import { h } from "./dom.js";
import { set, state, toast } from "./state.js";
import { badge, button, count, empty, iconButton } from "./widgets.js";

const PAGE = 24;
const shelf = { limit: PAGE, deleted: false };

async function refresh(changes) {
  const query = String(new URLSearchParams(Object.assign(shelf, changes)));
  try {
    const listing = await get(`/api/projects?${query}`);
    if (query === String(new URLSearchParams(shelf))) set({ listing: { ...listing, ...shelf }, offline: false });
  } catch {
    set({ offline: true });
  }
}

export function watchLibrary() {
  refresh();
  const timer = setInterval(() => document.hidden || refresh(), 3000);
  return () => clearInterval(timer);
}

const act = (work) => attempt(work).then(() => refresh());
const restore = (name) => act(() => post(`${projectUrl(name)}/restore`));

function cover({ name, title, state: now, panels, cover: file }, deleted) {
  const called = title || "Untitled";
  const remove = async () => {
    await send(projectUrl(name), { method: "DELETE" });
    toast(`Deleted “${called}”.`, { action: ["Restore", () => restore(name)] });
  };
  const art = h("div.art", null, file && !deleted && h("img", { src: pictureUrl(file, name), alt: "", loading: "lazy" }));
  return h(
    "li.cover.card",
    { key: name },
    deleted ? h("h3", null, called) : h("a", { href: pageUrl(name) }, art, h("h3", null, called)),
    h(
      "footer",
      null,
      now === "done" ? h("span.quiet", null, count(panels, "panel")) : badge(now),
      deleted
        ? button("Restore", () => restore(name), { "aria-label": `Restore ${called}` })
        : [
            iconButton("copy", `Copy ${called}`, () => act(() => post(`${projectUrl(name)}/fork`))),
            iconButton("bin", `Delete ${called}`, () => act(remove)),
          ],
    ),
  );
}

function library() {
  const { projects, total, deleted, limit } = state.listing;
  const nothing = deleted ? ["Nothing has been deleted"] : ["No stories yet", "Write a line above, and the first appears here."];
  return h(
    "section.library",
    null,
    h(
      "header",
      null,
      h("h2", null, deleted ? "Deleted stories" : "Your stories"),
      button(deleted ? "Back to your stories" : "Deleted", () => refresh({ deleted: !deleted }), { class: "plain" }),
    ),
    total ? h("ul", null, projects.map((one) => cover(one, deleted))) : empty(...nothing),
    total > limit && limit < 1000 && button("Show more", () => refresh({ limit: Math.min(1000, limit * 2) })),
  );
}

export function home() {
  return h(
    "div.home",
    null,
    h(
      "header.bar",
      null,
      h("span.brand", null, h("img", { src: "/studio/mark.svg", alt: "" }), "Panelwright"),
      h("a.quiet", { href: "/docs" }, "API"),
    ),
    h(
      "main",
      null,
      h("h1", null, "Every story starts with a line."),
      h("p.lead", null, "Write yours. Eight agents plan it, cast it, draw it and keep everyone looking like themselves."),
      composer(),
      state.offline && h("p.error", { role: "alert" }, "The server cannot be reached. Trying again…"),
      state.listing && library(),
    ),
  );
}
