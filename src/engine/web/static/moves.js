// The move list: the main line in rows, and under a move its comment and its variations.
import { byId, element } from "./dom.js";

const SCORE = /\[%eval [^[\]]*\]/g; // An analysis gives every move one, which would bury the list.
const SIGNS = { 1: "!", 2: "?", 3: "!!", 4: "??", 5: "!?", 6: "?!", 7: "", 10: " =", 13: " ∞", 14: " ⩲", 15: " ⩱", 16: " ±", 17: " ∓", 18: " +−", 19: " −+" };

/** Calls `visit(node, index, turn)` along a line. A turn is a move's `number`, and whether it is the `second` mover's. */
function walk(line, start, isSecond, visit) {
  let turn = line.setup ? { ...start, second: isSecond(line.setup) } : start;
  line.nodes.forEach((node, index) => {
    visit(node, index, turn);
    turn = { number: turn.number + turn.second, second: node.setup ? isSecond(node.setup) : !turn.second };
  });
}

/** `current` is the node on show, `marks` are a review's for the main line, and `onPick` gets a path and a ply. */
export function showMoves({ line: main, number, fen }, first, current, marks, onPick) {
  const list = byId("moves");
  const hadFocus = list.contains(document.activeElement);
  const isSecond = (position) => position[0].toLowerCase() !== first[0];
  const remark = (comment, tag = "p") => [(comment || "").replace(SCORE, "").trim()].filter(Boolean).map((text) => element(tag, {}, text));
  let shown = null;

  function button(node, path, ply, label = "", mark = node.mark) {
    const text = label + node.text + mark + node.nags.map((nag) => SIGNS[nag] ?? ` $${nag}`).join("");
    const made = element("button", { onclick: () => onPick(path, ply), title: node.text, tabIndex: -1 }, text);
    return node === current ? (shown = Object.assign(made, { ariaCurrent: "step", tabIndex: 0 })) : made;
  }

  function variations(node, path, index, before, turn) {
    return node.variations.map((line, variation) => {
      const [own, parts] = [[...path, [index, variation]], remark(line.comment, "span")];
      walk(line, turn, isSecond, (inner, place, { number: at, second }) => {
        const follows = place && !line.nodes[place - 1].comment && !line.nodes[place - 1].variations.length;
        parts.push(button(inner, own, before + place + 1, second && follows ? "" : `${at}${second ? "…" : "."} `));
        parts.push(...remark(inner.comment, "span"), ...variations(inner, own, place, before + place, { number: at, second }));
      });
      return element("div", { className: "variation" }, ...parts, ...remark(line.afterword, "span"));
    });
  }

  const rows = main.comment ? [element("li", {}, ...remark(main.comment))] : [];
  let isInterrupted = true;
  walk(main, { number, second: Boolean(fen) && isSecond(fen) }, isSecond, (node, index, turn) => {
    if (!turn.second || isInterrupted) rows.push(element("li", {}, element("span", {}, String(turn.number))));
    const notes = [...remark(node.comment), ...variations(node, [], index, index, turn), ...remark(node.setup && "A new position follows.")];
    const made = button(node, [], index + 1, "", node.mark || (marks[index] ?? ""));
    made.classList.toggle("second", turn.second);
    rows.at(-1).append(made, ...notes);
    isInterrupted = notes.length > 0;
  });
  list.replaceChildren(...rows);
  list.scrollTop = shown ? shown.offsetTop - (list.clientHeight - shown.offsetHeight) / 2 : 0;
  if (hadFocus) shown?.focus({ preventScroll: true });
}
