// What the notice says when there is nothing more pressing.
import { capitalised } from "./dom.js";
import { verdictsOf } from "./review.js";
import { isInVariation } from "./tree.js";

const dutyIn = (position) => (position.forced ? "A capture is compulsory." : "");

export const arrowsFor = ({ mark, replies, better }) =>
  replies.length ? replies.map(({ route }) => ({ route, tone: "bad" })) : mark.includes("?") ? [{ route: better.route, tone: "good" }] : [];

export function studyStatus(game, position, opening, { backToGame, retry }) {
  const inVariation = isInVariation(game);
  const actions = inVariation ? { "Back to the game": backToGame } : {};
  const verdict = !inVariation && verdictsOf(game)?.[game.ply - 1];
  if (game.unplayable) return { title: "This game cannot be shown", text: `${game.problem}. Saving keeps it as it is.`, tone: "bad" };
  if (verdict?.mark) {
    const isBad = verdict.mark.includes("?");
    const title = `${game.line.nodes[game.ply - 1].text} is ${{ "??": "a blunder", "?": "a mistake", "!": "a good move" }[verdict.mark]}`;
    return { title, text: verdict.reason, tone: isBad ? "bad" : "good", arrows: arrowsFor(verdict), actions: isBad ? { "Try again": () => retry(game.ply - 1) } : {} };
  }
  if (game.problem && !inVariation) return { title: "This record is cut short", text: game.problem, tone: "warning" };
  if (position.outcome) return { title: "Game over", text: position.outcome.text, actions };
  const title = `${capitalised(position.turn)} to move`;
  if (game.warnings.length && !game.ply) return { title, text: `In reading this game: ${game.warnings.join("; ")}.`, tone: "warning" };
  const inferred = game.inferred && !game.ply && "The record names no variant, so it was worked out from the squares and moves.";
  return { title, text: dutyIn(position) || inferred || (game.ply && opening && `${opening}.`) || "Move either side to try a line.", actions };
}

export const drillStatus = ({ drill }, position, actions) =>
  ({ title: `Find a better move for ${capitalised(position.turn)}`, text: `${drill.played} was played here. ${dutyIn(position)}`, tone: "hint", actions });

export function endStatus({ winner, text }, human, actions) {
  const [title, tone] = !winner ? ["Drawn", "hint"] : winner === human ? ["You win", "good"] : ["Crownhead wins", "bad"];
  return { title, text, tone, actions };
}

export function turnStatus(position, human) {
  const duty = dutyIn(position);
  return { title: "Your move", text: duty || `You play ${capitalised(human)}.`, tone: duty ? "warning" : "good" };
}
