// Changes on their way to the server. Each stays in the browser's storage until the server has it on disk.
import { newId, read, tab, write } from "../memory.js";
import { ask, isMissing, persistently } from "./api.js";

/** @typedef {{ id: string, tab: string, bases: string[], edit: Edit, name: string }} Change */

// After these, a path from the revision before still names the same move.
const KEEPING_PATHS = ["add", "note", "details"];

/** @type {Map<string, string>} what this tab has made of each revision, or is making */
const successors = new Map();
/** @type {Map<Change, boolean>} whether the browser's storage has it */
const waiting = new Map();
/** @type {Promise<unknown>} */
let queue = Promise.resolve();
let [trouble, serial] = ["", 0];
/** @type {(cause: string, count: number) => void} */
let report = () => {};

/** @param {typeof report} listener gets an empty cause when all is saved */
export function onTrouble(listener) {
  report = listener;
}

export const isStuck = () => Boolean(trouble);

/** Until every change so far is confirmed or refused. */
export const drained = () => queue;

/** @param {string} cause */
function tell(cause) {
  trouble = cause;
  report(cause, waiting.size);
}

/** @param {Change} change @returns {Promise<Game>} */
async function deliver(change) {
  let isForAnotherFolder = false;
  try {
    return await persistently(() => ask("change", change), tell);
  } catch (error) {
    isForAnotherFolder = isMissing(error);
    throw error;
  } finally {
    if (!isForAnotherFolder) write("localStorage", change.name, null);
    waiting.delete(change);
    tell("");
  }
}

/** @param {Change} change */
function enqueue(change) {
  waiting.set(change, write("localStorage", change.name, change));
  const delivery = queue.then(() => deliver(change));
  queue = delivery.catch(() => {});
  return delivery;
}

/** Gives the game as it is after the change. @param {string} revision that the edit was made on @param {Edit} edit */
export function submit(revision, edit) {
  const [id, bases] = [newId(), [revision]];
  for (let next = successors.get(revision); next; next = successors.get(next)) bases.unshift(next);
  if (KEEPING_PATHS.includes(edit.kind)) successors.set(bases[0], id);
  serial = Math.max(serial + 1, Date.now());
  return enqueue({ id, tab: tab.id, bases, edit, name: `change.${serial}.${id}` });
}

/** Sends what any tab left behind. A change that the server has already does no harm. */
export const sendLeftovers = () => Promise.allSettled(read("localStorage", "change.").map(enqueue));

addEventListener("beforeunload", (event) => {
  if ([...waiting.values()].includes(false)) event.preventDefault();
});
