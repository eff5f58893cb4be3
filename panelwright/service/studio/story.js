// Questions about the open project that several views ask.

import { state } from "./state.js";

const BLANK = { text: "", image: null, findings: [], appearances: [], takes: [], camera: {} };

function foresee(panels, change, id) {
  const altered = (numbers, fields) => panels.map((one, at) => (numbers.includes(at + 1) ? { ...one, ...fields } : one));
  switch (change.op) {
    case "caption":
      return altered([change.panel], { text: change.text });
    case "lock":
    case "unlock":
      return altered(change.panels, { locked: change.op === "lock" });
    case "reorder":
      return change.order.length === panels.length ? change.order.map((n) => panels[n - 1] ?? BLANK) : panels;
    case "delete":
      return panels.filter((_, at) => !change.panels.includes(at + 1));
    case "insert":
      return panels.toSpliced(change.after, 0, { ...BLANK, id, text: change.text ?? "" });
    default:
      return panels;
  }
}

/** The panels as they will be once the waiting changes are made, which is what the next change's numbers will mean. */
export function panels() {
  const { storyboard, pending } = state.project;
  const waiting = pending.flatMap(({ id, changes }) => (changes ?? []).map((one, at) => [one, `new-${id}-${at}`]));
  return waiting
    .reduce((shown, [one, id]) => foresee(shown, one, id), storyboard.panels)
    .map((panel, at) => ({ ...panel, number: at + 1 }));
}

export function nameOf(subject) {
  const { characters, props } = state.project.storyboard;
  return [...characters, ...props].find(({ id }) => id === subject)?.name ?? subject;
}

export const placeOf = (panel) => state.project.storyboard.scenes.find(({ id }) => id === panel.scene);

/** What the picture shows, which serves as its alt text and stands in for it until it is drawn. */
export function describe(panel) {
  const figures = panel.appearances.map(({ subject, action }) => `${nameOf(subject)} ${action}`.trim()).join(", ");
  return [figures, placeOf(panel)?.description].filter(Boolean).join(". ") || panel.text;
}

export const atWork = () => (state.project.state === "running" && state.project.in_queue ? state.progress : null);

/** The Director's account of a request, without the request that it quotes. */
export function account({ text, result }) {
  const quotes = [`Understood "${result.asked}" as: `, `"${result.asked}": `];
  return text.slice(quotes.find((quote) => text.startsWith(quote))?.length);
}

/** An exact change is named by its fields, and the Director's account of it reads better. */
export function inWords(request) {
  const reply = state.entries.findLast(({ result, kind }) => result?.asked === request && kind === "decision");
  return reply?.result.exact ? account(reply) : request;
}
