// All that the page shows. Change it with `set`, and the page follows at the next frame.

export const state = {
  route: {},
  locked: false, // the server wants its token
  offer: null,
  listing: null,
  project: null,
  entries: [],
  progress: null,
  preview: null,
  offline: false,
  trouble: null,
  dialog: null,
  toast: null,
};

let draw = () => {};
let due = false;

export function onChange(listener) {
  draw = listener;
}

export function set(changes = {}) {
  Object.assign(state, changes);
  if (due) return;
  due = true;
  requestAnimationFrame(() => {
    due = false;
    draw();
  });
}

let toastTimer;

/** `action` is a label and what to do on a click. An error stays until it is closed. */
export function toast(text, { error = false, action = null } = {}) {
  clearTimeout(toastTimer);
  set({ toast: { text, error, action } });
  if (!error) toastTimer = setTimeout(() => set({ toast: null }), 9000);
}
