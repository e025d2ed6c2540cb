// Starts the page, and connects its buttons and keys to the table.
import { ask, fetchSetup, upload } from "./api.js";
import { askNewGame, askOpen, setUpDialogs, showExport } from "./dialogs.js";
import { byId, capitalised } from "./dom.js";
import { makeGame, request } from "./game.js";
import { showGameList } from "./panels.js";
import { isReload, keep, restore } from "./store.js";
import { Table } from "./table.js";

const KEYS = { ArrowLeft: "back", ArrowRight: "next", Home: "first", End: "last", f: "flip", h: "hint", u: "undo", n: "new", e: "engine" };

const setup = await fetchSetup();
const state = {
  mode: "play",
  games: { play: null, study: null },
  level: setup.level,
  side: "turns",
  personStartsNext: true,
  engine: { play: false, study: true },
  coach: true,
  numbers: true,
  chosen: 0, // among the file's games
  ...restore("state"),
  ...(isReload ? {} : setup.asked.level && { level: setup.level }),
};
let file = restore("file") ?? [];
const table = new Table(setup.variants, state, { "Play again": () => newGame(), Analyse: () => studyOwnGame() });

const otherSide = (color) => (color === "white" ? "black" : "white");

function playerNames({ human }) {
  return { [human]: "You", [otherSide(human)]: `Crownhead (${state.level})` };
}

/** `start` is a position to play from, in which the person takes the side to move unless they choose a colour. */
function startGame({ variant, level, side }, start = null) {
  let human = side;
  if (side === "turns" && start) {
    human = start.turn;
  } else if (side === "turns") {
    const { first } = setup.variants.find(({ name }) => name === variant);
    human = state.personStartsNext ? first : otherSide(first);
  }
  Object.assign(state, { side, level: (byId("level").value = level) });
  return table.put(makeGame({ variant, fen: start?.fen ?? null, human, flipped: human === "black" }), "play");
}

function newGame(start = null, variant = table.game.variant) {
  askNewGame({ variant, level: state.level, side: state.side }, Boolean(start), (choice) => {
    // The turn to start passes only once a game has really been played.
    if (state.games.play.moves.length > 1) state.personStartsNext = !state.personStartsNext;
    startGame(choice, start);
  });
}

function setFile(games) {
  keep("file", (file = games));
  showGameList(file, (state.chosen = 0));
}

function studyOwnGame() {
  const { play } = state.games;
  setFile([]);
  table.put({ ...play, human: null, resigned: false, names: playerNames(play) }, "study");
}

const studied = (record) => makeGame({ ...record, opened: true });

async function openGames(source, variant) {
  const games = await upload(source, { variant, fallback: table.game.variant });
  await table.open(studied(games[0]), "study");
  setFile(games);
}

async function share() {
  const { game } = table;
  const { tags, comments, marks } = game;
  const names = game.human ? playerNames(game) : game.names;
  const resigned = game.resigned ? game.human : null;
  const { pdn } = await ask("export", { ...request(game), tags, names, comments, marks, resigned, altered: Boolean(game.parked) });
  showExport(table.position.fen, pdn);
}

function change(target, key, value) {
  target[key] = value;
  table.show();
}

const clicks = {
  "mode-play": () => table.put(state.games.play, "play"),
  "mode-study": () => (state.games.study?.opened || state.mode === "study" ? table.put(state.games.study, "study") : studyOwnGame()),
  "close-file": studyOwnGame,
  "play-here": () => newGame(table.position),
  new: () => newGame(),
  open: () => askOpen(openGames),
  share: () => share().catch(table.fail),
  first: () => table.goTo(0),
  back: () => table.goTo(table.game.ply - 1),
  next: () => table.goTo(table.game.ply + 1),
  last: () => table.goTo(Infinity),
  flip: () => change(table.game, "flipped", !table.game.flipped),
  hint: () => table.hint(),
  undo: () => table.undo(),
  resign: () => table.resign(),
  engine: ({ target }) => change(state.engine, state.mode, target.checked),
  coach: ({ target }) => change(state, "coach", target.checked),
  numbers: ({ target }) => change(state, "numbers", target.checked),
};

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.target.matches("select, #typed")) return event.key === "Escape" && event.target.blur();
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (key === "b") table.input.focus();
  else if (key === "m") byId("typed").focus();
  else if (key in KEYS) byId(KEYS[key]).click();
  else return;
  event.preventDefault();
}

function connect() {
  for (const [id, onClick] of Object.entries(clicks)) byId(id).addEventListener("click", onClick);
  byId("level").onchange = ({ target }) => change(state, "level", target.value);
  byId("games").onchange = ({ target }) => table.put(studied(file[(state.chosen = Number(target.value))]));
  byId("entry").onsubmit = async (event) => {
    event.preventDefault();
    const typed = byId("typed");
    const text = typed.value;
    typed.value = "";
    if (text.trim() && !(await table.play(text)) && !typed.value) Object.assign(typed, { value: text }).select();
  };
  document.addEventListener("keydown", onKey);
}

async function begin() {
  const fresh = () => startGame({ variant: setup.variant, level: state.level, side: state.side });
  const { play } = state.games;
  const wantsAnother = !isReload && setup.asked.variant && play?.variant !== setup.variant;
  if (!play || (wantsAnother && !play.moves.length)) return fresh();
  await table.open(table.game).catch(fresh); // Only a stored game that the server refuses is given up.
  if (wantsAnother) newGame(null, setup.variant);
}

setUpDialogs(setup);
byId("level").append(...setup.levels.map(({ name }) => new Option(capitalised(name), name)));
byId("level").value = state.level;
byId("coach").checked = state.coach;
byId("numbers").checked = state.numbers;
showGameList(file, state.chosen);
if (!isReload) keep("file", file); // This tab takes its own copy.
await begin();
connect();
