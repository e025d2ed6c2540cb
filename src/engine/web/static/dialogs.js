// The dialogs for a new game, opening, commenting and saving.
import { byId, capitalised, element } from "./dom.js";

const SHOWN_CHARACTERS = 1_000_000;
const SIDES = { turns: "Take turns to start", white: "White", black: "Black" };

function addOptions(id, name, labels) {
  byId(id).append(...labels.map(([value, label]) =>
    element("label", {}, element("input", { type: "radio", name, value }), label)));
}

export function setUpDialogs({ variants, levels }) {
  addOptions("new-variants", "variant", variants.map(({ name, title }) => [name, title]));
  addOptions("new-levels", "level", levels.map(({ name }) => [name, capitalised(name)]));
  addOptions("new-sides", "side", Object.entries(SIDES));
  addOptions("notes-marks", "mark", ["", "!", "!!", "!?", "?!", "?", "??"].map((mark) => [mark, mark || "None"]));
  byId("open-variant").append(...variants.map(({ name, title }) => new Option(title, name)));
  const form = byId("new-dialog").firstElementChild;
  form.onchange = () => {
    byId("level-description").textContent = levels.find(({ name }) => name === form.elements.level.value).description;
  };
  for (const button of document.querySelectorAll("[data-close]")) button.onclick = () => button.closest("dialog").close();
  for (const id of ["fen-out", "pdn-out"]) byId(id).onfocus = (event) => event.target.select();
}

/** `onStart` gets the variant, level and side. A game from a given position cannot change its variant. */
export function askNewGame(defaults, fromPosition, replacesOne, onStart) {
  const form = byId("new-dialog").firstElementChild;
  for (const [name, value] of Object.entries(defaults)) form.elements[name].value = value;
  byId("new-variants").disabled = fromPosition;
  byId("new-title").textContent = fromPosition ? "Play from this position" : "New game";
  byId("new-keeps").hidden = !replacesOne;
  form.onchange();
  form.onsubmit = () => onStart({ ...defaults, ...Object.fromEntries(new FormData(form)) });
  byId("new-dialog").showModal();
}

/** `onOpen` gets a file or text with its `variant` and `encoding`, and `onTake` one of the `works` on the shelf.
 * If either throws, the dialog stays open and says why. */
export function askOpen(onOpen, replacesChanges, works, onTake, onDiscard) {
  const dialog = byId("open-dialog");
  const form = dialog.firstElementChild;
  async function attempt(opening) {
    byId("open-error").textContent = "";
    try {
      await opening();
      form.reset();
      dialog.close();
    } catch (error) {
      byId("open-error").textContent = capitalised(error.message);
    }
  }
  form.onsubmit = (event) => {
    event.preventDefault();
    const choices = { variant: byId("open-variant").value, encoding: byId("chosen-file").files.length ? byId("open-encoding").value : "" };
    attempt(() => onOpen(byId("chosen-file").files[0] ?? byId("pasted").value, choices));
  };
  byId("open-keeps").hidden = !replacesChanges;
  byId("shelf").hidden = !works.length;
  byId("shelf").lastElementChild.replaceChildren(...works.map((work) => {
    const kind = work.mode === "play" ? `${work.game.moves.length} plies played` : work.hasChanges ? "with your changes" : "opened";
    const about = element("small", {}, `${capitalised(work.game.variant)}, ${kind}, ${new Date(work.time).toLocaleString()}`);
    const take = element("button", { type: "button", className: "quiet", onclick: () => attempt(() => onTake(work)) }, work.label, about);
    const drop = element("button", { type: "button", className: "quiet" }, "Remove");
    drop.onclick = () => (drop.textContent === "Remove" ? (drop.textContent = "For good?") : (onDiscard(work), drop.parentElement.remove()));
    return element("li", {}, take, drop);
  }));
  byId("pasted").oninput = () => (byId("chosen-file").value = "");
  dialog.showModal();
}

/** `holder` is a move or a game, and `onDone` gets its new notes. */
export function askNotes(holder, onDone) {
  const form = byId("notes-dialog").firstElementChild;
  byId("notes-title").textContent = holder.move ? `Comment on ${holder.text}` : "Comment on the game";
  byId("notes-marks").hidden = !holder.move;
  form.reset();
  byId("notes").value = holder.comment;
  form.elements.mark.value = holder.mark ?? "";
  const mark = () => (holder.move ? { mark: new FormData(form).get("mark") ?? holder.mark } : {});
  form.onsubmit = () => onDone({ comment: byId("notes").value.trim(), ...mark() });
  byId("notes-dialog").showModal();
}

export function showExport(fen, pdn, games) {
  byId("pdn-label").textContent = games > 1 ? `All ${games} games as PDN` : "The game as PDN";
  byId("fen-out").value = fen;
  byId("pdn-out").value = pdn.length > SHOWN_CHARACTERS ? "It is too long to show here. Download it." : pdn;
  URL.revokeObjectURL(byId("download").href);
  byId("download").href = URL.createObjectURL(new Blob([pdn], { type: "text/plain;charset=utf-8" }));
  byId("share-dialog").showModal();
}
