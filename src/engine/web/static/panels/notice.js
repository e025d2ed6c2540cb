// The message beside the board, the line that tells of unsaved changes, and the players' rows.
import { byId, capitalised, counted, element } from "../dom.js";

/** @typedef {{ name: string, badge?: string }} Seat */

/** @type {Record<string, Action>} */
let actions = {};

/** @param {Notice} notice @param {(action: Action) => void} run */
export function showNotice({ title, text = "", tone, actions: offered = {} }, run) {
  const notice = byId("notice");
  const [heading, paragraph, buttons] = notice.children;
  const labels = Object.keys(offered);
  notice.dataset.tone = tone ?? "";
  // What has not changed is left alone, or a screen reader would repeat it and a click in progress would be lost.
  if (heading.textContent !== title) heading.textContent = title;
  if (paragraph.textContent !== capitalised(text)) paragraph.textContent = capitalised(text);
  if (String(labels) !== String(Object.keys(actions))) {
    /** @param {string} label @param {number} index */
    const button = (label, index) =>
      element("button", { onclick: () => run(() => actions[label]()), className: index ? "" : "primary" }, label);
    buttons.replaceChildren(...labels.map(button));
  }
  actions = offered;
}

/** @param {string} cause @param {number} count */
export function showUnsaved(cause, count) {
  const text = `Not saved yet, and kept in this browser: ${counted(count, "change")}. ${capitalised(cause)}`;
  Object.assign(byId("unsaved"), { hidden: !cause, textContent: cause && text });
}

/** @param {Record<Side, Seat>} seats @param {boolean} flipped @param {Position} [position] */
export function showPlayers(seats, flipped, position) {
  for (const side of /** @type {Side[]} */ (["white", "black"])) {
    const row = byId((side === "white") === flipped ? "top-player" : "bottom-player");
    const [, name, badge, count] = row.children;
    const pieces = [...(position?.pieces.toLowerCase() ?? "")].filter((letter) => letter === side[0]).length;
    row.dataset.color = side;
    row.classList.toggle("to-move", position?.turn === side && !position.outcome);
    name.textContent = seats[side].name;
    badge.textContent = seats[side].badge ?? "";
    count.textContent = position ? counted(pieces, "piece") : "";
  }
  byId("gauge").classList.toggle("flipped", flipped);
}
