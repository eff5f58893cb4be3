// Each change, with its panels before and after.

import { attempt, get, pageUrl, post, projectUrl } from "./api.js";
import { h } from "./dom.js";
import { set, state } from "./state.js";
import { inWords } from "./story.js";
import { awaiting, button, capital, empty, lazy, picture } from "./widgets.js";

const chosen = new Map();
const list = lazy(() => get(`${projectUrl()}/versions`));
const pair = lazy((key) => {
  const { number } = JSON.parse(key);
  return Promise.all([number - 1, number].map((one) => get(`${projectUrl()}/versions/${one}`)));
});

function slider(before, after, number) {
  const oninput = ({ target }) => target.parentNode.style.setProperty("--split", `${target.value}%`);
  return h(
    "div.frame.compare",
    null,
    picture(after, `Panel ${number} after`),
    picture(before, `Panel ${number} before`, { class: "before" }),
    h("span.seam"),
    h("span.tag", null, "Before"),
    h("span.tag.right", null, "After"),
    h("input", { type: "range", value: 50, "aria-label": `How much of panel ${number} to show as it was`, oninput }),
  );
}

function differences([before, after]) {
  const places = new Map(before.panels.map((panel, at) => [panel.id, { ...panel, number: at + 1 }]));
  const card = (panel, number, note, old = panel) =>
    h(
      "li.panel.card",
      { key: panel.id },
      old.image && panel.image && old.image !== panel.image
        ? slider(old.image, panel.image, number)
        : h("div.frame", null, panel.image ? picture(panel.image, `Panel ${number}`) : h("p.staging", null, "Not drawn")),
      h("p.caption", null, old.text !== panel.text && h("del", null, old.text), panel.text),
      h("footer", null, h("span.number", null, number), h("span.shot", null, note)),
    );
  const changed = after.panels.flatMap((panel, at) => {
    const old = places.get(panel.id);
    places.delete(panel.id);
    if (!old) return card(panel, at + 1, "new");
    const moved = old.number !== at + 1 && `was panel ${old.number}`;
    return moved || old.image !== panel.image || old.text !== panel.text ? card(panel, at + 1, moved, old) : [];
  });
  const cards = [...changed, ...[...places.values()].map((panel) => card(panel, panel.number, "deleted"))];
  return cards.length ? h("ol.panels", null, cards) : empty("No picture or caption differs from the version before");
}

function history(all) {
  const { name } = state.route;
  if (all.length < 2) return empty("This is the first draft", "Each change of yours makes a version, to compare or go back to.");
  const { number, revision } = all[(chosen.get(name) ?? all.length) - 1];
  const fork = async () => (location.hash = pageUrl((await post(`${projectUrl()}/fork`, { version: number })).name));
  const entry = (one) =>
    h(
      "li",
      { key: one.number },
      h(
        "button",
        { "aria-pressed": one.number === number, onclick: () => set(void chosen.set(name, one.number)) },
        h("span.number", null, one.number),
        capital(inWords(one.name)),
      ),
    );
  return h(
    "div.versions",
    null,
    h("ol.history", { "aria-label": "Versions" }, all.toReversed().map(entry)),
    h(
      "div.stack",
      null,
      h("header.row", null, h("h2", null, `Version ${number}`), button("Open as a new story", () => attempt(fork), { icon: "copy" })),
      number > 1 ? awaiting(pair(JSON.stringify({ name, number, revision })), differences) : empty("The first draft"),
    ),
  );
}

export function versions() {
  return awaiting(list(`${state.route.name} ${state.entries.findLast(({ kind }) => kind === "decision")?.id}`), history);
}
