// The feedback box, and how each request was understood.

import { ask } from "./api.js";
import { submitOnEnter } from "./composer.js";
import { h } from "./dom.js";
import { set, state } from "./state.js";
import { account, inWords } from "./story.js";
import { capital, icon } from "./widgets.js";

const SHOWN = 40;
const UNDID = "Undid: ";
const intoView = (element) => queueMicrotask(() => element.parentNode.scrollTo(0, element.parentNode.scrollHeight));
const said = (text) => h("p.said", null, text);

function exchange(entry) {
  const { id, kind, text, result } = entry;
  const reply = result ? account(entry) : text.startsWith(UNDID) ? UNDID + inWords(text.slice(UNDID.length)) : text;
  const spoken = result && !result.exact;
  const heading = kind === "question" ? "A question" : spoken && "Understood as";
  return h(
    "li",
    { key: id, ref: intoView },
    spoken && said(result.asked),
    h("p.reply", { class: kind === "question" ? kind : !spoken && "noted" }, heading && h("b", null, heading), capital(reply)),
  );
}

function waiting({ id, text, changes }) {
  return h(
    "li",
    { key: `pending-${id}`, ref: intoView },
    !changes && said(text),
    h("p.reply.noted", null, `${changes ? "Your change" : "This"} joins the story at its next step…`),
  );
}

function suggestions() {
  const { characters, panels } = state.project.storyboard;
  const fill = (text) => {
    const box = document.getElementById("feedback");
    box.value = text;
    box.focus();
  };
  const ideas = [
    characters[0] && `Give ${characters[0].name} a crown`,
    "Make scene 1 night",
    `Redo panel ${Math.min(2, panels.length || 2)} as a close-up`,
  ];
  return h(
    "li.suggestions",
    null,
    h("p.quiet", null, "Say what should change, at any time. Only what it touches is drawn again."),
    ideas.map((text) => text && h("button", { type: "button", onclick: () => fill(text) }, text)),
  );
}

async function onsubmit(event) {
  event.preventDefault();
  const box = event.target.elements.feedback;
  const text = box.value;
  box.value = "";
  if (!(await ask("feedback", () => ({ text })))) box.value ||= text;
  set();
}

export function director() {
  const talk = state.entries.filter(({ agent, kind, result }) => result?.asked || (agent === "user" && kind === "decision"));
  const notes = state.entries.filter(({ agent, kind }) => agent === "orchestrator" && kind === "decision");
  const lines = [...talk.slice(-SHOWN).map(exchange), ...state.project.pending.map(waiting)];
  return h(
    "section.director",
    null,
    h("h2", null, "Notes to the Director"),
    h("ol", { "aria-live": "polite", "aria-label": "Your notes and their answers", tabindex: 0 }, notes.map(exchange), lines.length ? lines : suggestions()),
    h(
      "form",
      { onsubmit },
      h("textarea", {
        id: "feedback",
        "aria-label": "Feedback",
        placeholder: "What should change?",
        maxlength: state.offer.limits.text,
        rows: 1,
        required: true,
        onkeydown: submitOnEnter,
      }),
      h("button.tool.primary", { "aria-label": "Send feedback" }, icon("send")),
    ),
  );
}
