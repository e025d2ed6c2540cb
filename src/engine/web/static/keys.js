// The keyboard: shortcuts, and the box in which a move is typed.
import { byId } from "./dom.js";
import { isRefusal, messageOf } from "./server/api.js";
import { isStuck } from "./server/outbox.js";

/** @import { Desk } from "./desk.js" */

/** @type {Record<string, string[]>} the first of these buttons that is on show */
const SHORTCUTS = {
  ArrowLeft: ["back"],
  ArrowRight: ["next"],
  Home: ["first"],
  End: ["last"],
  f: ["flip", "edit-flip"],
  h: ["hint"],
  u: ["take-back", "undo", "start-again"],
  r: ["redo"],
  n: ["new"],
  e: ["engine"],
  c: ["comment"],
};

/** A list that has the focus keeps only its up and down arrows: it would take a letter for a choice.
 * @param {Desk} desk @param {KeyboardEvent} event */
function onKey(desk, event) {
  const { target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (target instanceof HTMLInputElement && target.type !== "checkbox") {
    if (event.key === "Escape") target.blur();
    return;
  }
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const button = SHORTCUTS[key]?.map((id) => byId(id)).find(({ offsetParent }) => offsetParent);
  if (key === "b") desk.stage.input.focus();
  else if (key === "m") byId("typed").focus();
  else if (button) button.click();
  else if (!(target instanceof HTMLSelectElement && /^[a-z]$/.test(key))) return;
  event.preventDefault();
}

/** @param {Desk} desk @param {string} text */
async function enterTyped(desk, text) {
  const box = byId("typed", HTMLInputElement);
  try {
    await desk.mode.enter(text);
  } catch (error) {
    if (isRefusal(error))
      desk.mode.say({
        title: desk.mode === desk.notation ? "Try again" : "Move refused",
        text: messageOf(error),
        tone: "bad",
      });
    else desk.fail(error);
    if (!box.value) Object.assign(box, { value: text }).select();
  }
}

/** @param {Desk} desk */
export function connectKeys(desk) {
  const box = byId("typed", HTMLInputElement);
  let typing = Promise.resolve(); // A quick typist's moves wait for each other.
  byId("entry").onsubmit = (event) => {
    event.preventDefault();
    const text = box.value;
    if (!text.trim() && desk.mode === desk.notation) byId("notice").querySelector("button")?.click();
    if (!text.trim() || isStuck()) return;
    box.value = "";
    typing = typing.then(() => enterTyped(desk, text));
  };
  document.addEventListener("keydown", (event) => onKey(desk, event));
}
