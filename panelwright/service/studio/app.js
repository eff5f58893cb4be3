import { attempt, follow, get, send } from "./api.js";
import { h, patch } from "./dom.js";
import { home, watchLibrary } from "./home.js";
import { project } from "./project.js";
import { onChange, set, state } from "./state.js";
import { button, field, iconButton } from "./widgets.js";

let leave = null;

function navigate() {
  const [name, tab] = location.hash.slice(2).split("/");
  const route = { name: name ? decodeURIComponent(name) : null, tab: tab || "board" };
  const moved = !leave || route.name !== state.route.name;
  set({ route, dialog: null });
  if (!moved) return;
  leave?.();
  set({ project: null, entries: [], progress: null, preview: null, trouble: null, offline: false });
  leave = route.name ? follow(route.name) : watchLibrary();
  scrollTo(0, 0);
}

async function start() {
  leave?.();
  leave = null;
  try {
    set({ offer: await get("/api/service"), locked: false, toast: null });
    navigate();
  } catch (error) {
    set({ trouble: error.message });
  }
}

function signIn() {
  async function onsubmit(event) {
    event.preventDefault();
    const headers = { Authorization: `Bearer ${event.target.elements.token.value.trim()}` };
    const enter = () =>
      send("/api/session", { method: "POST", headers }).catch(() => {
        throw new Error("That is not this server's token.");
      });
    if (await attempt(enter)) start();
  }
  return h(
    "main.gate",
    null,
    h(
      "form.card",
      { onsubmit },
      h("h1", null, "This studio is private"),
      field("Its token", h("input", { name: "token", type: "password", required: true, autofocus: true })),
      h("button.primary", null, "Enter"),
    ),
  );
}

function toast({ text, error, action }) {
  const dismiss = () => set({ toast: null });
  return h(
    "div.toast",
    { key: text, class: error && "failed", role: error ? "alert" : "status" },
    h("span", null, text),
    action && button(action[0], () => (dismiss(), action[1]())),
    iconButton("close", "Dismiss this message", dismiss),
  );
}

onChange(() => {
  const page = state.locked ? signIn() : !state.offer ? state.trouble : state.route.name ? project() : home();
  const dialog = state.dialog?.();
  const note = state.toast && toast(state.toast);
  // A modal dialog makes everything outside it inert.
  if (dialog && note) dialog.children.push(note);
  patch(document.getElementById("studio"), [page, dialog ?? note]);
  document.title = [state.project?.storyboard.title, "Panelwright"].filter(Boolean).join(" · ");
});
addEventListener("hashchange", navigate);
// A file that misses its target would otherwise replace the page.
for (const kind of ["dragover", "drop"]) addEventListener(kind, (event) => event.preventDefault());
start();
