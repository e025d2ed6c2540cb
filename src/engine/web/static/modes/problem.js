// Solving a problem: its task is stated, its solution hidden, and each try gets the server's ruling and a defence.
import { capitalised } from "../dom.js";
import { remember, tab } from "../memory.js";
import { ask, Failure, search } from "../server/api.js";
import { Tree } from "../tree.js";
import { againstEngine, dutyIn, punishing, TreeMode, treeOf } from "./mode.js";

/** @typedef {{ verdict: "right" | "wrong" | "doubtful" | "unsure" | "solved", reason: string, reply: Move | null }} Ruling */

export class Problem extends TreeMode {
  /** @type {Game | null} */
  #game = null;
  /** @type {Notice | null} the last ruling */
  #ruling = null;
  #isOpen = true; // to a further move

  /** @param {Game} game */
  open(game) {
    this.leave();
    [this.#game, this.shown, this.flipped] = [game, null, game.problem?.solver === "black"];
    remember({ problem: { game: game.id, moves: [], helped: false } });
  }

  get #canMove() {
    const place = this.shown?.place;
    return this.#isOpen && !this.isWaiting && !place?.next && place?.position.turn === this.#game?.problem?.solver;
  }

  /** @override */
  view() {
    const [game, { shown }] = [this.#game, this];
    if (!game?.problem || !shown) return null;
    const { task, solver, next } = game.problem;
    const text = [`${game.title}.`, dutyIn(shown.place.position)].join(" ");
    return this.treeView(shown, this.#canMove, {
      game,
      notice:
        this.isWaiting && shown.tree.main.length
          ? { title: "Crownhead is thinking…" }
          : (this.#ruling ?? { title: task, text, tone: "hint" }),
      seats: againstEngine(solver),
      panes: ["games"],
      commands: {
        "start-again": shown.tree.main.length > 0 && (() => this.#goOnFrom([])),
        solution: () => this.#reveal(game),
        "analyse-problem": () => this.desk.analyse(game, { path: [] }),
        "next-problem": next ? () => this.desk.openGame(next) : null,
      },
    });
  }

  /** @override */
  resume() {
    return this.waitFor(async (signal) => {
      if (!this.#game) {
        this.#game = await ask("game", { id: tab.problem?.game }, signal);
        this.flipped = this.#game?.problem?.solver === "black";
      }
      [this.#ruling, this.#isOpen] = [null, true];
      const tree = await this.#play(tab.problem?.moves ?? [], signal);
      const { outcome, turn } = tree.end.position;
      if (outcome && this.#game)
        this.#ruling = { title: "Game over", text: outcome.text, actions: this.#afterwards(this.#game) };
      else if (turn !== this.#game?.problem?.solver) await this.#rule(tree, signal);
    });
  }

  /** @override @param {string} move */
  async enter(move) {
    if (!this.#canMove) throw new Failure("it is not your move in this position", 400);
    const moves = [...(tab.problem?.moves ?? []), move];
    await this.waitFor(async (signal) => this.#rule(await this.#play(moves, signal), signal));
  }

  /** @param {string[]} moves @param {AbortSignal} signal */
  async #play(moves, signal) {
    const { variant = "", start } = this.#game?.tree ?? {};
    const tree = await treeOf({ variant, fen: start?.fen ?? "", moves }, signal);
    this.put(tree);
    return tree;
  }

  /** @param {Partial<NonNullable<typeof tab.problem>>} changes */
  #remember(changes) {
    if (tab.problem) remember({ problem: { ...tab.problem, ...changes } });
  }

  /** @param {string[]} moves */
  #goOnFrom(moves) {
    this.#remember({ moves });
    return this.resume();
  }

  /** @param {Game} game @returns {Record<string, Action>} */
  #afterwards(game) {
    const next = game.problem?.next;
    return { ...(next && { Next: () => this.desk.openGame(next) }), "Start again": () => this.#goOnFrom([]) };
  }

  /** @param {Tree} tree of the attempt, with the defender to move @param {AbortSignal} signal */
  async #rule(tree, signal) {
    const [game, { moves }, tried] = [this.#game, tree.lineTo(tree.end), tree.end.node?.text];
    if (!game?.problem) return;
    const helped = tab.problem?.helped;
    /** @type {Ruling} */
    const { verdict, reason, reply } = await search("attempt", { revision: game.revision, moves, helped }, signal);
    if (verdict === "wrong" || verdict === "doubtful") {
      // A search can be wrong about a long ending, and a refutation may need seeing.
      const actions = {
        "Try again": () => this.resume(),
        ...(reply && { "Play on": () => this.#goOnFrom([...moves, reply.move]) }),
      };
      this.#remember({ helped: true });
      this.#isOpen = false;
      this.#ruling = {
        title: `${tried} ${verdict === "wrong" ? "is not it" : "looks wrong"}`,
        text: `It ${reason}.`,
        tone: "bad",
        arrows: punishing(reply),
        actions,
      };
      return;
    }
    await this.desk.stage.still;
    const played = reply ? await this.#play([...moves, reply.move], signal) : tree;
    const answer = reply ? `${capitalised(tree.end.position.turn)} plays ${played.end.node?.text}.` : "";
    const text = tried ? `${tried} ${reason}. ${answer}` : answer;
    if (verdict === "solved") {
      game.problem.isSolved ||= !helped;
      this.#remember({ moves: [] });
      this.#isOpen = false;
      this.#ruling = {
        title: helped ? "Solved, with help" : "Solved",
        text,
        tone: "good",
        actions: this.#afterwards(game),
      };
    } else {
      this.#remember({ moves: played.lineTo(played.end).moves });
      const title = !tried ? game.problem.task : verdict === "right" ? "Right so far" : "Play on";
      this.#ruling = {
        title,
        text: `${text} ${dutyIn(played.end.position)}`,
        tone: tried && verdict === "right" ? "good" : "hint",
      };
    }
  }

  /** The composer's line if there is one, and otherwise the engine's. @param {Game} game */
  #reveal(game) {
    this.#remember({ helped: true });
    return this.waitFor(async (signal) => {
      let [data, doubt] = [game.tree, ""];
      if (!data.line.nodes.length) {
        this.say({ title: "Looking for the solution…", tone: "hint" });
        /** @type {{ tree: TreeData, value: string | null, aim: string }} */
        const { tree, value, aim } = await search("solution", { revision: game.revision }, signal);
        const isDone = value === "win" || value === aim;
        const fault = value ? `The task cannot be done: the position is a ${value}.` : "It is not proven.";
        [data, doubt] = [
          tree,
          `The file gives none, so this is Crownhead's line. ${isDone ? "It is proven." : fault} `,
        ];
      }
      const tree = new Tree(data);
      const [text, key] = [`${doubt}Step through it with the arrows.`, tree.main[0]?.node?.text];
      [this.#isOpen, this.aside] = [false, null];
      this.#ruling = { title: `The solution starts ${key}`, text, tone: "hint", actions: this.#afterwards(game) };
      this.put(tree, tree.start.next ?? tree.start);
    });
  }
}
