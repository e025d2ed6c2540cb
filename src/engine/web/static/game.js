// A game as the page stores it: where it starts, its moves as text, and how it is being looked at.

export function makeGame(fields) {
  return {
    variant: "",
    fen: null,
    moves: [],
    ply: 0, // the position on show
    flipped: false,
    human: null, // the person's colour, in a game against the engine
    resigned: false,
    opened: false, // from a file or a FEN
    inferred: false, // the file did not name its variant
    names: { white: "White", black: "Black" },
    tags: {},
    comments: {}, // by ply
    marks: {},
    problem: "", // why a file's game stops early
    parked: null, // what the game was before the user tried moves of their own
    ...fields,
  };
}

/** What the server needs to know of a game, up to a ply. */
export const request = ({ variant, fen, moves }, ply = moves.length) => ({ variant, fen, moves: moves.slice(0, ply) });

const upTo = (notes, ply) => Object.fromEntries(Object.entries(notes).filter(([at]) => at <= ply));

/** The game cut short after a ply. */
export function cut(game, ply) {
  const { moves, comments, marks } = game;
  return { ...game, ply, resigned: false, moves: moves.slice(0, ply), comments: upTo(comments, ply), marks: upTo(marks, ply) };
}

/** The game with a move played in the position on show. Any moves that it replaces are parked, not lost. */
export function extended(game, move) {
  const { moves, comments, marks, ply } = game;
  let { parked } = game;
  if (parked) parked = { ...parked, ply: Math.min(parked.ply, ply) };
  else if (ply < moves.length) parked = { moves, comments, marks, ply };
  return { ...cut(game, ply), moves: [...moves.slice(0, ply), move], ply: ply + 1, parked };
}

export const unparked = (game) => ({ ...game, ...game.parked, parked: null });
