// Sets up a position, piece by piece.
import { byId, capitalised } from "./dom.js";

/** `onDone` gets a FEN and a variant's name. If it throws, the editor stays open and says why. */
export function edit(view, variants, { variant: name, flipped }, position, onDone, onCancel) {
  const form = byId("editor");
  let variant = variants.find((each) => each.name === name);
  let pieces = [...position.pieces];

  function draw(next = pieces) {
    pieces = [...next];
    view.setUp(variant, flipped);
    view.draw(pieces);
    byId("variant-title").textContent = variant.title;
    byId("edit-error").textContent = "";
  }

  function place({ target }) {
    const index = Number(target.closest(".square")?.dataset.square) - 1;
    if (index >= 0) draw(pieces.with(index, pieces[index] === form.elements.piece.value ? "." : form.elements.piece.value));
  }

  function fen() {
    const listed = (side) => pieces.flatMap((letter, index) =>
      letter.toUpperCase() === side ? [(letter === side ? "K" : "") + variant.squares[index].name] : []);
    return `${form.elements.turn.value}:W${listed("W")}:B${listed("B")}`;
  }

  function close() {
    view.root.removeEventListener("click", place);
    document.body.classList.remove("editing");
  }

  byId("edit-variant").replaceChildren(...variants.map((each) => new Option(each.title, each.name, false, each === variant)));
  byId("edit-variant").onchange = ({ target }) => draw((variant = variants[target.selectedIndex]).start);
  byId("edit-clear").onclick = () => draw(pieces.map(() => "."));
  byId("edit-start").onclick = () => draw(variant.start);
  byId("edit-cancel").onclick = () => (close(), onCancel());
  form.elements.turn.value = position.turn[0].toUpperCase();
  form.onsubmit = async (event) => {
    event.preventDefault();
    try {
      await onDone(fen(), variant.name);
      close();
    } catch (error) {
      byId("edit-error").textContent = capitalised(error.message.replace(/^bad FEN .*?'(\.\.\.)?: /, ""));
    }
  };
  view.root.addEventListener("click", place);
  document.body.classList.add("editing");
  draw();
}
