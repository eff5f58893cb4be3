// A project's page: its bar, what is going on, and the open tab beside the Director.

import { ask, change, pageUrl } from "./api.js";
import { audit } from "./audit.js";
import { board } from "./board.js";
import { director } from "./director.js";
import { h } from "./dom.js";
import { downloads } from "./downloads.js";
import { reading } from "./reading.js";
import { state } from "./state.js";
import { atWork, inWords } from "./story.js";
import { transcript } from "./transcript.js";
import { versions } from "./versions.js";
import { agentName, badge, button, capital, editable, empty, open } from "./widgets.js";

const TABS = { board, audit, versions, transcript };
const REVIEWS = {
  plan: ["The plan is ready", "Change any words, the order or the cast. Nothing has been drawn yet.", "Draw the cast"],
  sheets: ["The cast and places are drawn", "Open anyone to redesign them, or drop in a picture.", "Draw the panels"],
};

function notice(kind, title, text, ...actions) {
  const words = h("div", { role: kind === "failed" ? "alert" : "status" }, h("strong", null, title), h("p", null, text));
  return h("section.notice", { class: kind }, words, actions);
}

function working() {
  const progress = atWork();
  const left = progress?.seconds_left;
  const time = left >= 90 ? `${Math.round(left / 60)} min` : `${Math.max(5, Math.round(left / 5) * 5)} s`;
  const doing = progress && capital(progress.doing) + (left ? ` · about ${time} to go` : "");
  const [title, text] =
    state.project.state === "queued"
      ? ["Waiting its turn", "Another story has the easel for a moment."]
      : [progress ? agentName(progress.agent) : "At work", doing ?? "Getting ready"];
  const glimpse = progress && state.preview;
  return h(
    "section.notice.running",
    null,
    glimpse ? h("img.glimpse", { src: glimpse, alt: "The picture being drawn" }) : h("span.glimpse"),
    h("div", null, h("strong", { role: "status" }, title), h("p", null, text)),
    button("Pause", () => ask("pause"), { icon: "pause" }),
    button("Cancel", () => ask("cancel"), { icon: "stop" }),
  );
}

function situation() {
  const { state: now, in_queue, review, failure, pending } = state.project;
  const resume = (label) => button(label, () => ask("resume"), { icon: "play", class: "primary" });
  if (state.offline) return notice("failed", "The connection is lost", "Trying again. Finished work is safe.");
  if (now === "failed") return notice(now, "The run failed", failure, resume("Try again"));
  if (now === "paused") return notice(now, "Paused", "You can still make changes. They are drawn when you go on.", resume("Go on"));
  if (review) {
    const [title, text, label] = REVIEWS[review];
    const disabled = pending.some(({ text }) => text === "approve");
    return notice("waiting", title, text, button(label, () => change({ op: "approve" }), { class: "primary", disabled }));
  }
  if (in_queue) return working();
  if (now === "cancelled") return notice(now, "Stopped", "All finished work is kept.", resume("Go on"));
  return now === "running" && notice("paused", "Started from the command line", "If that has ended, go on here.", resume("Go on"));
}

function bar() {
  const { storyboard, state: now, undoes } = state.project;
  const retitle = (title) => change({ op: "retitle", title });
  const drawn = storyboard.panels.some(({ image }) => image);
  return [
    h("h1", null, editable("input.title", "Title", storyboard.title, retitle, { placeholder: "Finding a title…" })),
    badge(now),
    h(
      "div.actions",
      null,
      button("Undo", () => ask("undo"), { icon: "undo", disabled: !undoes, title: undoes && `Undo: ${inWords(undoes)}` }),
      button("Read", () => open(reading()), { icon: "book", disabled: !drawn }),
      button("Download", () => open(downloads()), { icon: "download", disabled: !drawn }),
    ),
  ];
}

function tabs() {
  const findings = state.project.storyboard.panels.flatMap((panel) => panel.findings).length;
  const link = (tab) =>
    h(
      "a",
      { key: tab, href: pageUrl(state.route.name, tab), "aria-current": tab === state.route.tab ? "page" : null },
      capital(tab),
      tab === "audit" && findings > 0 && h("span.count", null, findings),
    );
  return h("nav.tabs", { "aria-label": "Views of this story" }, Object.keys(TABS).map(link));
}

export function project() {
  const home = h("a.brand", { href: "#/" }, h("img", { src: "/studio/mark.svg", alt: "All stories" }));
  if (state.trouble || !state.project) {
    const waiting = state.offline ? "The server cannot be reached. Trying again…" : "Opening the story…";
    const back = h("a", { href: "#/" }, "Back to your stories");
    return h("div.lost", null, h("header.bar", null, home), h("main", null, empty(state.trouble ?? waiting, back)));
  }
  const view = Object.hasOwn(TABS, state.route.tab) ? TABS[state.route.tab] : board;
  return h(
    "div.project",
    { style: `--aspect: ${state.project.aspect}` },
    h("header.bar", null, home, bar()),
    h("main", null, tabs(), view()),
    h("aside", { "aria-label": "The Director" }, situation(), director()),
  );
}
