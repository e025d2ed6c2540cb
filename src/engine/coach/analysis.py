"""Judges whole games, several at a time."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from typing import NamedTuple

from engine._support.checks import MAX_THREADS, check_range
from engine._support.threads import SIGNAL_POLL_SECONDS
from engine._support.version import __version__
from engine.coach.annotation import annotated
from engine.coach.judge import QUICK_LOOK, Judgement, best_lines, longer
from engine.coach.openings import opening_name
from engine.coach.puzzles import find_puzzles
from engine.coach.review import JudgedMove, judge_game, last_level
from engine.coach.tally import shown
from engine.pdn.game import Game
from engine.pdn.writer import line_text
from engine.pieces import Color
from engine.results import Line
from engine.search import Engine, Limits

DEFAULT_HASH_MB = 64
_POSITION_LINES = 3
_BEST_LINES = "Crownhead's best lines: "
_GAMES_AHEAD = 4  # for each thread, so that one long game does not leave the others idle


@dataclass
class PlayerSummary:
    name: str
    games: int = 0
    moves: int = 0  # that were not forced
    good_moves: int = 0
    mistakes: int = 0
    blunders: int = 0
    loss: float = 0.0

    @property
    def mean_loss(self) -> float:
        """In expected result, for each move that was not forced."""
        return self.loss / max(1, self.moves)

    def add(self, judgements: Iterable[Judgement]) -> None:
        """Counts the player's moves of one more game."""
        self.games += 1
        for judgement in judgements:
            self.moves += not judgement.forced
            self.good_moves += judgement.mark == "!"
            self.mistakes += judgement.mark == "?"
            self.blunders += judgement.mark == "??"
            self.loss += judgement.loss


class Analysis(NamedTuple):
    """A game, and a judged move for each node of its main line. Of a position with no moves, its best `lines`."""

    game: Game
    moves: list[JudgedMove]
    lines: tuple[Line, ...] = ()
    puzzles: tuple[Game, ...] = ()  # only if they were asked for

    @property
    def slip(self) -> JudgedMove | None:
        """The move with which a lost game slipped."""
        return next((move for move in self.moves if move.is_slip), None)

    @property
    def conclusion(self) -> str:
        """Of a game that was lost: where, in a sentence."""
        if slip := self.slip:
            side, since = slip.board.turn, last_level(self.moves, slip.board.turn)
            earlier = (
                f", after smaller slips from move {since.number} on" if since and since.number < slip.number else ""
            )
            return f"The game slipped from {side} with {slip.text.rstrip('?')}{earlier}."
        if not (self.moves and (lead := self.game.white_lead)):
            return ""
        loser = Color.BLACK if lead > 0 else Color.WHITE
        expected = self.moves[-1].expects(loser)
        return f"No move lost the game for {loser}, who expects {expected:.0%} where the record ends."

    @property
    def opening(self) -> str:
        """The game's own name for it, or else ours."""
        return self.game.tags.get("Opening", "").strip("? ") or (
            opening_name(self.game.end_board()) if self.moves else ""
        )

    def line_texts(self) -> list[str]:
        board = self.game.board()
        return [
            f"{line.score} ({line.score.expected:.0%}): {line_text(board, shown(line.pv), self.game.first_number)}"
            for line in self.lines
        ]

    def annotated(self) -> Game:
        """A copy of the game with the scores, marks, reasons and better lines added to what it had."""
        if self.lines:
            author = self.game.comment.partition(_BEST_LINES)[0]
            return replace(self.game, comment=f"{author.strip()} {_BEST_LINES}{'; '.join(self.line_texts())}".strip())
        if not self.moves:
            return self.game
        annotator, earlier = f"Crownhead {__version__}", self.game.tags.get("Annotator", "").strip("? ")
        annotators = earlier if annotator in earlier else f"{earlier}, {annotator}".lstrip(", ")
        named = {"Opening": opening} if (opening := self.opening) else {}
        nodes = annotated(self.game.nodes, self.moves, "" if self.slip else self.conclusion)
        return replace(self.game, tags=self.game.tags | named | {"Annotator": annotators}, nodes=nodes)

    def add_to(self, players: dict[str, PlayerSummary]) -> None:
        """Counts this game into summaries by name, the first mover first."""
        first = self.game.variant.first_mover
        for color in (first, first.opponent) if self.moves else ():
            name = self.game.player(color)
            if name == self.game.player(color.opponent):
                name = f"{name} ({color})"
            summary = players.setdefault(name, PlayerSummary(name))
            summary.add(move.judgement for move in self.moves if move.board.turn is color)

    def summaries(self) -> list[PlayerSummary]:
        players: dict[str, PlayerSummary] = {}
        self.add_to(players)
        return list(players.values())


class _Coach:
    """The settings of an analysis, and the engines that are busy with it, so that it can be cancelled."""

    def __init__(
        self, limits: Limits, hash_mb: int, threads: int, on_move: Callable[[], object] | None, puzzles: bool = False
    ) -> None:
        self._limits, self._hash_mb, self._threads, self._on_move = limits or QUICK_LOOK, hash_mb, threads, on_move
        self._seeks_puzzles = puzzles
        self._engines: set[Engine] = set()
        self._cancelled = False

    def analyse(self, game: Game) -> Analysis:
        if not game.nodes and (game.errors or not game.tags.get("FEN")):
            return Analysis(game, [])
        with Engine(game.variant, self._hash_mb, self._threads) as engine:
            self._engines.add(engine)
            try:
                if self._cancelled:
                    raise CancelledError
                if not game.nodes:
                    return Analysis(game, [], self._best_lines(engine, game))
                moves = judge_game(engine, game, self._limits, self._note)
                puzzles = find_puzzles(engine, game, moves, self._limits) if self._seeks_puzzles else ()
                return Analysis(game, moves, puzzles=tuple(puzzles))
            finally:
                self._engines.discard(engine)

    def _best_lines(self, engine: Engine, game: Game) -> tuple[Line, ...]:
        lines = best_lines(engine, game.board(), longer(self._limits), _POSITION_LINES).lines
        self._note(None)
        return lines

    def _note(self, move: JudgedMove | None) -> None:
        if self._on_move:
            self._on_move()

    def cancel(self) -> None:
        self._cancelled = True
        for engine in list(self._engines):
            engine.close()  # Its next search then fails.


def analyse_game(
    game: Game,
    limits: Limits | None = None,
    *,
    movetime: float | None = None,
    depth: int | None = None,
    nodes: int | None = None,
    puzzles: bool = False,
) -> Analysis:
    """Judges each move, in the variations too. The limits are those of `judge_move`."""
    limits = Limits.of(limits, movetime=movetime, depth=depth, nodes=nodes)
    return _Coach(limits, DEFAULT_HASH_MB, 1, None, puzzles).analyse(game)


def analyse_games(
    games: Iterable[Game],
    limits: Limits | None = None,
    *,
    concurrency: int = 1,
    movetime: float | None = None,
    depth: int | None = None,
    nodes: int | None = None,
    hash_mb: int = DEFAULT_HASH_MB,
    threads: int = 1,
    on_move: Callable[[], object] | None = None,
    puzzles: bool = False,
) -> Generator[Analysis, None, None]:
    """Analyses `concurrency` games at a time, and yields them in order. Their threads call `on_move` each move.

    Ctrl-C first yields the games that were finished ahead of their turn.
    """
    coach = _Coach(Limits.of(limits, movetime=movetime, depth=depth, nodes=nodes), hash_mb, threads, on_move, puzzles)
    pending: deque[Future[Analysis]] = deque()
    pool = ThreadPoolExecutor(check_range("concurrency", concurrency, 1, MAX_THREADS))
    try:
        for game in games:
            pending.append(pool.submit(coach.analyse, game))
            if len(pending) >= _GAMES_AHEAD * concurrency:
                yield _take_first(pending)
        while pending:
            yield _take_first(pending)
    except KeyboardInterrupt:
        yield from [future.result() for future in pending if future.done()]
        raise
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        coach.cancel()


def _take_first(pending: deque[Future[Analysis]]) -> Analysis:
    while not wait([pending[0]], SIGNAL_POLL_SECONDS).done:
        pass
    return pending.popleft().result()
