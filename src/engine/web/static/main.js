// Starts the page: it hands the server what the browser still holds, goes back to where the tab was, and wires the buttons.
import { Desk } from "./desk.js";
import { byId, capitalised } from "./dom.js";
import { connectKeys } from "./keys.js";
import { isReload, prefer, preferences, remember, tab } from "./memory.js";
import { showNotice, showUnsaved } from "./panels/notice.js";
import { ask, isMissing, isRefusal, messageOf, persistently } from "./server/api.js";
import { onTrouble, sendLeftovers } from "./server/outbox.js";
import { upgrade } from "./server/upgrade.js";

/** The page cannot start without the server, and its silence must not be taken for a game that is gone.
 * @template T @param {() => Promise<T>} attempt */
const patiently = (attempt) =>
  persistently(attempt, (cause) => showNotice({ title: "Waiting for the server", text: cause, tone: "bad" }, () => {}));

/** Whether the tab's game, or else the latest of its kind, is there.
 * @param {Desk["play"] | Desk["study"]} mode @param {string | null} latest */
async function reopen(mode, latest) {
  for (const bookmark of [mode.bookmark, latest ? { game: latest } : undefined]) {
    remember({ [mode.name]: bookmark });
    try {
      if (bookmark) return await patiently(() => mode.refresh()).then(() => true);
    } catch (error) {
      if (!isMissing(error)) throw error;
    }
  }
  return false;
}

/** @param {Desk} desk */
async function begin(desk) {
  const { play, study, setup } = desk;
  const { variant, level, asked, latest } = setup;
  const isTold = { variant: asked.variant && !isReload, level: asked.level && !isReload };
  if (isTold.level || !setup.levels.some(({ name }) => name === preferences.level)) prefer({ level });
  const [hasGame, hasStudy] = [await reopen(play, latest.play), await reopen(study, latest.study)];
  const wantsAnother = isTold.variant && play.game?.tree.variant !== variant;
  const isBegun = hasGame && Boolean(play.shown?.tree.main.length);
  if (!hasGame || (wantsAnother && !isBegun)) await patiently(() => play.start({ ...preferences, variant }));
  const name = wantsAnother ? "play" : (tab.mode ?? preferences.mode);
  if (study.game?.problem && tab.problem?.game !== study.game.id) desk.problem.open(study.game);
  const isThere = { study: hasStudy, problem: Boolean(study.game?.problem), editor: Boolean(tab.editor) }[name] ?? true;
  desk.lastVariant = play.game?.tree.variant ?? variant;
  desk.run(async () => {
    await desk.turnTo(desk.modeNamed(isThere ? name : "play"), true);
    if (isTold.level) await play.setLevel(level);
  });
  if (wantsAnother && isBegun) desk.newGame(undefined, variant);
}

/** @param {Desk} desk */
function connect(desk) {
  const levels = byId("level", HTMLSelectElement);
  const [engine, coach, numbers] = ["engine", "coach", "numbers"].map((id) => byId(id, HTMLInputElement));
  /** @type {Record<string, Action>} */
  const clicks = {
    "mode-play": () => desk.turnTo(desk.play),
    "mode-study": () => desk.turnToStudy(),
    "mode-drill": () => desk.drills.begin(null),
    "mode-notation": () => desk.turnTo(desk.notation),
    new: () => desk.newGame(),
    open: () => desk.open(),
    save: () => desk.save(),
    "set-up": () => desk.setUpPosition(),
    "enter-game": () => desk.study.enterGame(desk.lastVariant),
  };
  for (const [id, action] of Object.entries(clicks)) byId(id).onclick = () => desk.run(action);
  levels.append(...desk.setup.levels.map(({ name }) => new Option(capitalised(name), name)));
  levels.onchange = () => desk.run(() => desk.play.setLevel(levels.value));
  [coach.checked, numbers.checked] = [preferences.coach, preferences.numbers];
  /** @param {Parameters<typeof prefer>[0]} changes */
  const set = (changes) => {
    prefer(changes);
    desk.draw();
  };
  engine.onchange = () => set({ engine: { ...preferences.engine, [desk.mode.name]: engine.checked } });
  coach.onchange = () => set({ coach: coach.checked });
  numbers.onchange = () => set({ numbers: numbers.checked });
  connectKeys(desk);
  // A tab that comes to the front catches up with the others, so that its next change need not become a copy.
  document.addEventListener("visibilitychange", () => {
    const mode = [desk.play, desk.study].find((each) => each === desk.mode);
    if (!document.hidden && mode && !mode.isWaiting) mode.refresh().catch(() => {});
  });
}

onTrouble(showUnsaved);
/** @type {Notice | null} */
const unread = await patiently(upgrade).catch((error) => {
  if (!isRefusal(error)) throw error;
  return { title: "Your earlier work is still only in this browser", text: messageOf(error), tone: "warning" };
});
await sendLeftovers();
const desk = new Desk(await patiently(() => ask("setup")));
await begin(desk);
connect(desk);
desk.mode.say(unread);
desk.run(() => desk.drills.count());
