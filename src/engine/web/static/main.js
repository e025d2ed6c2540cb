// Starts the page, and connects its buttons and keys to the table.
import { ask, fetchSetup } from "./api.js";
import { askNewGame, askOpen, setUpDialogs, showExport } from "./dialogs.js";
import { byId, capitalised, digest } from "./dom.js";
import { dueDrills } from "./drills.js";
import { edit } from "./editor.js";
import { gameOf, labelOf } from "./files.js";
import { makeGame, request } from "./game.js";
import { showNotice } from "./panels.js";
import { discard, keepState, restoreState, shelf, shelve } from "./store.js";
import { Study } from "./study.js";
import { Table } from "./table.js";
import { at } from "./tree.js";

const KEYS = { ArrowLeft: "back", ArrowRight: "next", Home: "first", End: "last", f: "flip", h: "hint", u: "undo", n: "new", e: "engine", c: "comment" };
const RETRY_MILLISECONDS = 1500;

/** The page cannot start without the server, and a failure must not be taken for a bad stored game. */
async function persistently(attempt) {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (error.isRefusal) throw error;
      showNotice({ title: "Waiting for the server", text: `${error.message}. Your games are safe.`, tone: "bad" });
      await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
    }
  }
}

const setup = await persistently(fetchSetup);
const { state: stored, isReload } = restoreState();
const state = {
  mode: "play",
  modeBeforeDrill: "play",
  games: { play: null, study: null, drill: null },
  tickets: { play: {}, study: {} }, // see store.js
  level: setup.level,
  side: "turns",
  personStartsNext: true,
  engine: { play: false, study: true },
  coach: true,
  numbers: true,
  isOpened: false, // the study is a file or a position, and not the game in play
  fileId: null, // these three: see files.js
  chosen: 0,
  changed: {},
  ...stored,
  ...(isReload ? {} : setup.asked.level && { level: setup.level }),
};
const table = new Table(setup.variants, state, {
  afterGame: { "Play again": () => newGame(), Analyse: () => studyOwnGame().catch(table.fail) },
  afterDrill,
  retry: (index) => study.retry(index).catch(table.fail),
  shown,
});
const study = new Study(table, setup, state);

const otherSide = (color) => (color === "white" ? "black" : "white");

function afterDrill() {
  const next = dueDrills().find(({ fen }) => fen !== table.game.fen);
  const back = { "Back to the game": () => table.put(state.games[state.modeBeforeDrill], state.modeBeforeDrill) };
  return next ? { "Next drill": () => study.drill(next).catch(table.fail), ...back } : back;
}

function shelvePlay() {
  const game = state.games.play;
  if (!game?.moves.length) return true;
  const work = { mode: "play", game, label: labelOf({ ...game, names: playerNames(game) }, setup.variants) };
  return shelve(state.tickets.play, work, digest([game.fen, game.moves, game.resigned]));
}

function shelveStudy() {
  const [{ fileId, chosen, isOpened, games }, { changed, entries }, { hasChanges }] = [state, study.file, study];
  if (!games.study || !(isOpened || hasChanges)) return true;
  const label = entries.length > 1 ? `${entries.length} games: ${entries[0].label}, …` : (entries[0]?.label ?? labelOf(games.study, setup.variants));
  const work = { mode: "study", game: games.study, label, hasChanges, fileId, chosen, isOpened, changed };
  return shelve(state.tickets.study, work, digest(Object.entries(changed).map(([place, { line }]) => [place, line])));
}

function shown() {
  if (state.mode === "study") study.show();
  const due = dueDrills().length;
  Object.assign(byId("drills"), { textContent: `Drill your mistakes (${due})`, hidden: !due });
  byId("file").hidden = !state.isOpened;
  byId("file-lost").hidden = !study.file.isLost;
  byId("unkept").hidden = [state.mode === "study" ? shelveStudy() : shelvePlay(), keepState(state)].every(Boolean);
}

function takeFromShelf({ mode, game, id, revision, content, fileId, chosen, isOpened, changed }) {
  return table.open(game, mode, () => {
    state.tickets[mode] = { id, revision, content };
    if (mode !== "study") return;
    Object.assign(state, { fileId, chosen, isOpened, changed });
    study.file.reload();
  });
}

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
  const game = makeGame({ variant, fen: start?.fen ?? null, human, flipped: human === "black" });
  return table.open(game, "play", () => (state.tickets.play = {}));
}

function newGame(start = null, variant = table.game.variant) {
  const hasBegun = state.games.play.moves.length > 1;
  askNewGame({ variant, level: state.level, side: state.side }, Boolean(start), hasBegun, (choice) => {
    if (hasBegun) state.personStartsNext = !state.personStartsNext; // The turn to start passes only after a real game.
    startGame(choice, start).catch(table.fail);
  });
}

async function playedText() {
  const game = state.games.play;
  return (await ask("export", { ...request(game), names: playerNames(game), marks: game.marks, resigned: game.resigned ? game.human : null })).pdn;
}

async function studyOwnGame() {
  const { variant, human, flipped, ply } = state.games.play;
  const game = await gameOf({ pdn: await playedText(), variant });
  await study.begin(at({ ...game, flipped, you: human }, [], ply), [], false);
}

/** A study of the game in play starts afresh once that has moved on. Any changes to it stay on the shelf. */
function showStudy() {
  const { study: game, play } = state.games;
  const isOfThisGame = game?.variant === play.variant && game.fen === play.fen && String(game.line.nodes.map(({ move }) => move)) === String(play.moves);
  const stays = game && (state.isOpened || state.mode === "study" || isOfThisGame || (game.edited && !play.moves.length));
  return stays ? table.open(game, "study") : studyOwnGame();
}

async function share() {
  const isStudy = (state.mode === "drill" ? state.modeBeforeDrill : state.mode) === "study";
  showExport(table.position.fen, await (isStudy ? study.file.text() : playedText()), isStudy ? study.file.places.length : 1);
}

function openDialog() {
  const current = Object.values(state.tickets).map(({ id }) => id);
  const works = shelf().filter(({ id }) => !current.includes(id));
  askOpen((source, choices) => study.open(source, choices), study.hasChanges, works, takeFromShelf, discard);
}

function setUpPosition() {
  table.rest();
  edit(table.view, setup.variants, table.game, table.position, (fen, variant) => study.open(fen, { variant }), () => table.put(table.game));
}

function change(target, key, value) {
  target[key] = value;
  table.show();
}

const clicks = {
  "mode-play": () => table.open(state.games.play, "play"),
  "mode-study": showStudy,
  "close-file": studyOwnGame,
  "play-here": () => newGame(table.position),
  "set-up": setUpPosition,
  "review-start": () => study.review(),
  drills: () => dueDrills().length && study.drill(),
  comment: () => state.mode === "study" && study.comment(),
  promote: () => study.promote(),
  delete: () => study.delete(),
  new: () => newGame(),
  open: openDialog,
  share,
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
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open], .editing")) return;
  const stepsFromTheList = event.target.id === "games" && ["ArrowLeft", "ArrowRight"].includes(event.key);
  if (event.target.matches("select, #typed") && !stepsFromTheList) return event.key === "Escape" && event.target.blur();
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (key === "b") table.input.focus();
  else if (key === "m") byId("typed").focus();
  else if (key in KEYS) byId(KEYS[key]).click();
  else return;
  event.preventDefault();
}

function connect() {
  for (const [id, onClick] of Object.entries(clicks)) byId(id).addEventListener("click", (event) => Promise.resolve(onClick(event)).catch(table.fail));
  byId("level").onchange = ({ target }) => change(state, "level", target.value);
  byId("games").onchange = ({ target }) => study.choose(Number(target.value)).catch((error) => {
    if (error.name !== "AbortError") target.value = state.chosen;
    table.fail(error);
  });
  byId("explorer").ontoggle = () => state.mode === "study" && study.show();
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
  const fresh = () => persistently(() => startGame({ variant: setup.variant, level: state.level, side: state.side }));
  const { play } = state.games;
  const wantsAnother = !isReload && setup.asked.variant && play?.variant !== setup.variant;
  shelvePlay(); // Both are on the shelf already, unless they come from version 1.
  shelveStudy();
  if (!play || (wantsAnother && !play.moves.length)) return fresh();
  await persistently(() => table.open(table.game)).catch(() => persistently(() => table.open(play, "play"))).catch(fresh);
  if (wantsAnother) newGame(null, setup.variant);
}

setUpDialogs(setup);
byId("level").append(...setup.levels.map(({ name }) => new Option(capitalised(name), name)));
byId("level").value = state.level;
byId("coach").checked = state.coach;
byId("numbers").checked = state.numbers;
await begin();
connect();
