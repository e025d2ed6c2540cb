// Version 1 of the browser's storage kept one line of each game, and "parked" the record while other moves were tried.
import { makeGame } from "./game.js";
import { at, lineOfMoves, makeLine } from "./tree.js";

function studyOf({ parked, comments, marks, opened, ...old }) {
  const game = makeGame({ ...old, line: lineOfMoves(parked ?? { ...old, comments, marks }), edited: true });
  game.recorded = game.line.nodes.length > 0;
  const tried = lineOfMoves({ ...old, comments, marks }).nodes.slice(parked?.ply ?? Infinity);
  if (!tried.length) return at(game, [], game.ply);
  game.line.nodes[parked.ply].variations.push(makeLine(tried));
  return at(game, [[parked.ply, 0]], game.ply);
}

export function fromVersion1({ games, ...settings }, file) {
  const study = games?.study && studyOf(games.study);
  const isOpened = Boolean(games?.study?.opened);
  return {
    ...settings,
    games: { play: games?.play && makeGame(games.play), study, drill: null },
    isOpened,
    changed: Object.fromEntries((isOpened ? file : []).map((game, index) => [index, studyOf(game)])),
  };
}
