// The story as its reader meets it, a page at a time.

import { h } from "./dom.js";
import { set, state } from "./state.js";
import { describe, panels } from "./story.js";
import { dialog, iconButton, picture } from "./widgets.js";

export function reading() {
  let at = 0;
  return () => {
    const pages = panels();
    const turn = (by) => set(void (at = Math.min(pages.length - 1, Math.max(0, at + by))));
    const page = pages[at] ?? pages.at(-1);
    const onkeydown = ({ key }) => turn({ ArrowLeft: -1, ArrowRight: 1, Home: -at, End: pages.length }[key] ?? 0);
    return dialog(
      "reading",
      state.project.storyboard.title,
      { onkeydown, style: `--aspect: ${state.project.aspect}` },
      h(
        "div.spread",
        { "aria-live": "polite" },
        h("figure", { key: page.id }, h("div.frame", null, page.image && picture(page.image, describe(page))), h("figcaption", null, page.text)),
      ),
      h(
        "footer",
        null,
        iconButton("back", "Previous page", () => turn(-1), { "aria-disabled": at === 0 }),
        h("span", null, `${page.number} of ${pages.length}`),
        iconButton("next", "Next page", () => turn(1), { "aria-disabled": at === pages.length - 1, autofocus: true }),
      ),
    );
  };
}
