// A game as the page stores it: where it starts, the moves on show as text, and how it is being looked at.

export function makeGame(fields) {
  return {
    variant: "",
    fen: null,
    moves: [], // in a study, those of the line on show
    setups: {}, // by ply, FENs that replace the position after it
    ply: 0, // the position on show
    flipped: false,
    human: null, // the person's colour, in a game against the engine
    resigned: false,
    marks: {}, // by ply, in such a game
    names: { white: "White", black: "Black" },
    // The rest is for a study.
    line: null, // the tree: see tree.js
    path: [],
    number: 1, // of the first move
    tags: {},
    recorded: false, // its main line is a record, which tried moves do not extend
    edited: false,
    inferred: false, // the file did not name its variant
    problem: "", // why a file's game stops early
    warnings: [],
    unplayable: false, // not even its first position could be read
    you: null, // the person's colour, if they played it
    review: null,
    ...fields,
  };
}

/** What the server needs to know of a game, up to a ply. */
export const request = ({ variant, fen, moves, setups }, ply = moves.length) => ({ variant, fen, setups, moves: moves.slice(0, ply) });

/** A game with no tree, cut short after a ply. */
export function cut(game, ply) {
  const marks = Object.fromEntries(Object.entries(game.marks).filter(([at]) => at <= ply));
  return { ...game, ply, resigned: false, moves: game.moves.slice(0, ply), marks };
}

export const extended = (game, move) => ({ ...cut(game, game.ply), moves: [...game.moves.slice(0, game.ply), move], ply: game.ply + 1 });
