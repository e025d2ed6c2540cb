// What the server sends, and the few shapes that many modules share. Only the type checker reads this file.

type Side = "white" | "black";
/** Indices of a node, its variation, a node there and so on, as in `pdn.Game`. */
type Path = number[];
type Action = () => unknown;

interface Variant {
  name: string;
  title: string;
  size: number;
  algebraic: boolean;
  captureMark: string;
  first: Side;
  squares: { name: string; file: number; rank: number }[];
  start: string;
  rules: Record<string, string>;
  example: string;
}

interface Setup {
  variants: Variant[];
  levels: { name: string; description: string }[];
  variant: string;
  level: string;
  asked: { variant: boolean; level: boolean };
  collections: number;
  fileLimit: number;
  latest: { play: string | null; study: string | null };
}

interface Outcome {
  winner: Side | null;
  text: string;
}

interface Position {
  fen: string;
  turn: Side;
  /** A letter or a dot for each square. */
  pieces: string;
  movable: number[];
  forced: boolean;
  outcome: Outcome | null;
}

interface Route {
  route: number[];
  victims: number[];
}

interface Move extends Route {
  move: string;
}

interface Step extends Move {
  text: string;
}

/** A square that may be picked next. See `hops.py`. */
interface Choice extends Partial<Move> {
  square: number;
  hop: boolean;
}

interface TreeNode extends Step {
  number: number;
  isSecond: boolean;
  mark: string;
  nags: number[];
  comment: string;
  variations: TreeLine[];
  position: Position;
  isSetUp: boolean;
}

interface TreeLine {
  nodes: TreeNode[];
  comment: string;
  afterword: string;
  start: Position | null;
}

interface TreeData {
  variant: string;
  start: Position;
  line: TreeLine;
}

/** A position and the moves from it, as a search needs them. */
interface Line {
  variant: string;
  fen: string;
  moves: string[];
}

interface Verdict {
  mark: string;
  reason: string;
  share: number;
  better: Step | null;
  reply: Move | null;
}

interface Hint extends Step {
  reason: string;
}

interface PlayState {
  human: Side;
  level: string;
  levels: string[];
  resigned: boolean;
  warning: Verdict | null;
  outcome: Outcome | null;
}

/** One revision of a stored game. */
interface Game {
  id: string;
  revision: string;
  number: number;
  title: string;
  work: { id: string; name: string; games: number; isChanged: boolean };
  tree: TreeData;
  path: Path;
  tags: Record<string, string>;
  players: Record<Side, string>;
  result: Side | "draw" | "*";
  opening: string | null;
  isShown: boolean;
  isOwn: boolean;
  isInferred: boolean;
  fault: string;
  warnings: string[];
  canUndo: boolean;
  canRedo: boolean;
  play: PlayState | null;
  problem: { task: string; solver: Side; next: string | null; isSolved: boolean } | null;
  review: Verdict[] | null;
  whyACopy?: string;
  skipped?: string[];
}

/** See `edits.py`. */
type Edit = { kind: string } & Record<string, unknown>;

interface Drill {
  variant: string;
  fen: string;
  played: string;
}

interface Row {
  title: string;
  details: string;
  id?: string;
  isSolved?: boolean;
}

interface Page<R extends Row = Row> {
  total: number;
  offset: number;
  size: number;
  rows: R[];
}

interface Arrow {
  route: number[];
  tone?: "good" | "bad";
}

interface Notice {
  title: string;
  text?: string;
  tone?: "good" | "warning" | "bad" | "hint";
  /** Buttons by their label, the usual choice first. */
  actions?: Record<string, Action>;
  arrows?: Arrow[];
}

/** Where a tab is in a stored game. */
interface Bookmark {
  game: string;
  path?: Path;
  flipped?: boolean;
}
