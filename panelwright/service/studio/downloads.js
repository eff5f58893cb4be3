import { attempt, projectUrl, send } from "./api.js";
import { h } from "./dom.js";
import { set, state, toast } from "./state.js";
import { button, capital, dialog } from "./widgets.js";

/** By fetch and not by link, so that a refusal and the export's notes can be shown. */
async function save(suffix, layout) {
  const response = await send(`${projectUrl()}/export${suffix}?${new URLSearchParams({ layout })}`);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: `${state.project.storyboard.title}${suffix}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  const notes = JSON.parse(response.headers.get("Panelwright-Notes"));
  if (notes.length) toast(notes.join(" "));
}

export function downloads() {
  let making = null;
  const format = ({ suffix, description, layouts }) => {
    const kind = suffix.slice(1).toUpperCase();
    const choice = (layout) => {
      const name = `${kind}, ${layout}`;
      const onclick = async () => {
        if (making) return;
        set(void (making = name));
        await attempt(() => save(suffix, layout));
        set(void (making = null));
      };
      return button(making === name ? "Making…" : capital(layout), onclick, { "aria-label": name, "aria-disabled": Boolean(making) });
    };
    return h("li", null, h("b", null, kind), h("span", null, description), h("div.row", null, layouts.map(choice)));
  };
  return () => dialog("downloads", "Download", null, h("ul", null, state.offer.exports.map(format)));
}
