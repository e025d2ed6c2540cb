// The dialogs for a new game, opening and saving.
import { byId, capitalised, element } from "./dom.js";

const SIDES = { turns: "Take turns to start", white: "White", black: "Black" };

function addOptions(id, name, labels) {
  byId(id).append(...labels.map(([value, label]) =>
    element("label", {}, element("input", { type: "radio", name, value }), label)));
}

export function setUpDialogs({ variants, levels }) {
  addOptions("new-variants", "variant", variants.map(({ name, title }) => [name, title]));
  addOptions("new-levels", "level", levels.map(({ name }) => [name, capitalised(name)]));
  addOptions("new-sides", "side", Object.entries(SIDES));
  byId("open-variant").append(...variants.map(({ name, title }) => new Option(title, name)));
  const form = byId("new-dialog").firstElementChild;
  form.onchange = () => {
    byId("level-description").textContent = levels.find(({ name }) => name === form.elements.level.value).description;
  };
  for (const button of document.querySelectorAll("[data-close]")) button.onclick = () => button.closest("dialog").close();
  for (const id of ["fen-out", "pdn-out"]) byId(id).onfocus = (event) => event.target.select();
}

/** `onStart` gets the variant, level and side. A game from a given position cannot change its variant. */
export function askNewGame(defaults, fromPosition, onStart) {
  const form = byId("new-dialog").firstElementChild;
  for (const [name, value] of Object.entries(defaults)) form.elements[name].value = value;
  byId("new-variants").disabled = fromPosition;
  byId("new-title").textContent = fromPosition ? "Play from this position" : "New game";
  form.onchange();
  form.onsubmit = () => onStart({ ...defaults, ...Object.fromEntries(new FormData(form)) });
  byId("new-dialog").showModal();
}

/** `onOpen` gets a file or text, and a variant or "". If it throws, the dialog stays open and says why. */
export function askOpen(onOpen) {
  const dialog = byId("open-dialog");
  const form = dialog.firstElementChild;
  form.onsubmit = async (event) => {
    event.preventDefault();
    byId("open-error").textContent = "";
    try {
      await onOpen(byId("chosen-file").files[0] ?? byId("pasted").value, byId("open-variant").value);
      form.reset();
      dialog.close();
    } catch (error) {
      byId("open-error").textContent = capitalised(error.message);
    }
  };
  byId("pasted").oninput = () => (byId("chosen-file").value = "");
  dialog.showModal();
}

export function showExport(fen, pdn) {
  byId("fen-out").value = fen;
  byId("pdn-out").value = pdn;
  URL.revokeObjectURL(byId("download").href);
  byId("download").href = URL.createObjectURL(new Blob([pdn], { type: "text/plain;charset=utf-8" }));
  byId("share-dialog").showModal();
}
