import { change } from "./api.js";
import { h } from "./dom.js";
import { state } from "./state.js";
import { button, capital } from "./widgets.js";

/** A numbered box on the picture for each open finding. */
export function marks({ findings }) {
  const percent = (share) => `${(100 * share).toFixed(1)}%`;
  return findings.map(({ region: { left, top, right, bottom } }, at) =>
    h(
      "span.mark",
      { style: `inset: ${[top, 1 - right, 1 - bottom, left].map(percent).join(" ")}`, "aria-hidden": true },
      h("b", null, at + 1),
    ),
  );
}

export function findingList({ findings, number, locked }) {
  // A verdict that is still on its way will change what the other findings' numbers mean.
  const unsettled = state.project.pending.some(({ changes }) => changes?.some(({ finding }) => finding));
  const item = ({ problem, fix, confidence }, at) => {
    const verdict = (op) => () => change({ op, panel: number, finding: at + 1 });
    return h(
      "li",
      null,
      h("p", null, h("b", null, capital(problem))),
      h("p.quiet", null, `${Math.round(100 * confidence)}% sure. `, fix && `${capital(fix)}.`),
      h(
        "div.row",
        null,
        button("Accept and repair", verdict("mend"), { class: "primary", disabled: locked || unsettled }),
        button("Dismiss", verdict("dismiss"), { disabled: unsettled }),
      ),
    );
  };
  return findings.length > 0 && h("ol.findings", { "aria-label": `Findings in panel ${number}` }, findings.map(item));
}
