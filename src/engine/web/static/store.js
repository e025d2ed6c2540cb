// What outlives a reload. A tab keeps its own state. Each game and each study is also a "work" on a shelf that all tabs
// share and that outlives the browser, so nothing is lost when another takes its place. A new tab starts from the latest.
import { fromVersion1 } from "./upgrade.js";

const PREFIX = "crownhead.2.";
const KEPT_WORKS = 30; // of each kind, besides studies with changes, which only the user removes

export function read(storage, key, prefix = PREFIX) {
  try {
    return JSON.parse(window[storage].getItem(prefix + key));
  } catch {
    return null;
  }
}

/** False if storage is full or forbidden. What was there then stays. */
export function write(storage, key, value) {
  try {
    window[storage].setItem(PREFIX + key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

function keys(kind) {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(`${PREFIX}${kind}.`)).map((key) => key.slice(PREFIX.length));
  } catch {
    return [];
  }
}

const remove = (key) => localStorage.removeItem(PREFIX + key);
export const newId = () => `${Date.now().toString(36)}-${Math.random().toString(36).slice(2, 8)}`;

/** The latest first. */
export const shelf = () => keys("work").map((key) => read("localStorage", key)).filter(Boolean).sort((a, b) => b.time - a.time);

export function discard(work) {
  remove(`work.${work.id}`);
  if (work.fileId && !shelf().some(({ fileId }) => fileId === work.fileId)) remove(`file.${work.fileId}`);
}

/** Makes room, if it must, at the cost of the oldest files that were opened and never changed. */
function writeMakingRoom(key, value, spared) {
  if (write("localStorage", key, value)) return true;
  const unchanged = shelf().filter((work) => work.fileId && !work.hasChanges && work.fileId !== spared);
  return unchanged.reverse().some((work) => (discard(work), write("localStorage", key, value)));
}

export const keepFile = (id, entries) => writeMakingRoom(`file.${id}`, entries, id);
export const readFile = (id) => read("localStorage", `file.${id}`);

/** `ticket` is the tab's hold on a work. If another tab has changed that since, this one goes on with a copy. */
export function shelve(ticket, work, content) {
  const stored = ticket.id && read("localStorage", `work.${ticket.id}`);
  const isShared = stored && stored.revision !== ticket.revision;
  if (isShared && ticket.content === content) return true;
  if (!ticket.id || isShared) ticket.id = newId();
  if (ticket.content !== content) Object.assign(ticket, { content, revision: newId() });
  if (!stored) shelf().filter(({ mode, hasChanges }) => mode === work.mode && !hasChanges).slice(KEPT_WORKS).forEach(discard);
  return writeMakingRoom(`work.${ticket.id}`, { ...work, ...ticket, time: Date.now() }, work.fileId);
}

export const keepState = (state) => ["sessionStorage", "localStorage"].map((storage) => write(storage, "state", state)).every(Boolean);

/** The tab's own state after a reload, and otherwise the last that any tab saved. Version 1's keys are left as they are. */
export function restoreState() {
  for (const storage of ["sessionStorage", "localStorage"]) {
    const old = read(storage, "state", "crownhead.1.");
    const state = read(storage, "state") ?? (old && fromVersion1(old, read(storage, "file", "crownhead.1.") ?? []));
    if (state) return { state, isReload: storage === "sessionStorage" };
  }
  return { state: {}, isReload: false };
}
