import { set, state, toast } from "./state.js";

export const projectUrl = (name = state.route.name) => `/api/projects/${encodeURIComponent(name)}`;
export const pictureUrl = (file, name) => `${projectUrl(name)}/${file}`;
export const pageUrl = (name, tab = "board") => `#/${encodeURIComponent(name)}/${tab}`;

export async function send(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server cannot be reached. Check that it is running, then try again.");
  });
  if (response.ok) return response;
  if (response.status === 401) set({ locked: true });
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(detail ?? `The server answered ${response.status} ${response.statusText}.`);
}

export const get = async (url) => (await send(url)).json();

export async function post(url, body = {}) {
  const headers = { "Content-Type": "application/json" };
  const response = await send(url, { method: "POST", headers, body: JSON.stringify(body) });
  return response.status === 204 ? null : response.json();
}

export async function upload(file, name = file.name) {
  const most = state.offer.limits.upload_bytes;
  if (file.size > most) throw new Error(`${name} is larger than ${most / 1e6} MB. Make it smaller.`);
  const body = new FormData();
  body.append("file", file, name);
  return (await (await send("/api/uploads", { method: "POST", body })).json()).id;
}

/** Shows what goes wrong, and tells whether all went well. */
export async function attempt(work) {
  try {
    await work();
    return true;
  } catch (error) {
    toast(error.message, { error: true });
    return false;
  }
}

let last = Promise.resolve();

/** Requests go one at a time, because panel numbers mean what they do after the request before. */
export function ask(verb, body) {
  const url = `${projectUrl()}/${verb}`;
  last = last.then(() => attempt(async () => post(url, await body?.())));
  return last;
}

/** A change that needs an upload first is given as a function. */
export const change = (one) => ask("changes", async () => ({ changes: [one instanceof Function ? await one() : one] }));

/** Keeps the state in step with a project, and returns how to stop. */
export function follow(name) {
  let events, retry;
  let turn = 0;
  function hangUp() {
    events?.close();
    clearTimeout(retry);
    return ++turn;
  }
  function later() {
    hangUp();
    set({ offline: true });
    retry = setTimeout(listen, 1500);
  }
  async function listen() {
    const mine = hangUp();
    // A browser allows a server only six connections, so a tab that nobody sees gives its own up.
    if (document.hidden) return;
    // EventSource cannot tell a refusal from a break, so an ordinary request goes first.
    const response = await fetch(projectUrl(name)).catch(() => null);
    if (mine !== turn) return;
    if (!response || response.status > 500) return later();
    if (response.status === 401) return set({ locked: true });
    if (!response.ok) return set({ trouble: (await response.json()).detail });
    events = new EventSource(`${projectUrl(name)}/events?after=${state.entries.at(-1)?.id ?? 0}`);
    const on = (kind, take) => events.addEventListener(kind, ({ data }) => set(take(JSON.parse(data))));
    const idle = { progress: null, preview: null };
    on("entry", (entry) => void state.entries.push(entry));
    on("project", (project) => ({ project, offline: false, ...(!project.in_queue && idle) }));
    on("progress", (progress) => ({ progress, preview: null }));
    on("preview", ({ picture }) => ({ preview: picture }));
    events.onerror = later;
  }
  listen();
  document.addEventListener("visibilitychange", listen);
  return () => {
    hangUp();
    document.removeEventListener("visibilitychange", listen);
  };
}
