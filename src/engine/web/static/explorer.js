// What was played in the position on show, in the open file and in the server's collections.
import { Lane, ask, upload } from "./api.js";
import { byId, capitalised, element } from "./dom.js";

const lane = new Lane();
let collected = { entries: null, name: null }; // the open file, and the server's name for it

async function explore(variant, fen, entries, signal) {
  if (collected.entries !== entries) {
    const text = entries.map(({ pdn }) => pdn).join("");
    const shared = entries.every((entry) => entry.variant === entries[0].variant) ? entries[0]?.variant : "";
    collected = { entries, name: entries.length > 1 ? upload("collect", text, { variant: shared }).then(({ opened }) => opened) : null };
  }
  try {
    return await ask("explore", { variant, fen, opened: await collected.name }, signal);
  } catch (error) {
    if (!signal.aborted) collected = { entries: null, name: null }; // The next try sends the file again.
    throw error;
  }
}

function row(tally, onMove) {
  const bar = element("span", { className: "shares" });
  for (const [key, name] of [["white_wins", "White wins"], ["draws", "draws"], ["black_wins", "Black wins"]]) {
    const share = element("i", { className: key, title: `${name}: ${tally[key]}` });
    share.style.flexGrow = tally[key];
    bar.append(share);
  }
  const cells = [element("b", {}, tally.text), element("span", {}, tally.games.toLocaleString()), bar];
  return element("li", {}, element("button", { onclick: () => onMove(tally.move), className: "quiet" }, ...cells));
}

/** `onGame` gets a game with its `number` in the open file, or else its `pdn`. */
export async function showExplorer(variant, fen, entries, servedGames, onMove, onGame) {
  const signal = lane.restart();
  if (!byId("explorer").open) return;
  const show = (text, moves = [], games = []) => {
    byId("explored").textContent = text;
    byId("explored-moves").replaceChildren(...moves.map((tally) => row(tally, onMove)));
    byId("explored-games").replaceChildren(...games.map((game) =>
      element("li", {}, element("button", { onclick: () => onGame(game), className: "quiet" }, game.label))));
  };
  if (entries.length < 2 && !servedGames) return show("Open a file of games, or start the server with --games FILE.");
  if (collected.entries !== entries) show("Indexing…");
  try {
    const { games, moves, examples } = await explore(variant, fen, entries, signal);
    show(`${games.toLocaleString()} ${games === 1 ? "game reaches" : "games reach"} this position.`, moves, examples);
  } catch (error) {
    if (!signal.aborted) show(capitalised(error.message));
  }
}
