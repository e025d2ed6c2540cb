"""Judges whole games, several at a time."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from typing import NamedTuple

from engine._board import Move
from engine._support.checks import MAX_THREADS, check_range
from engine._support.threads import SIGNAL_POLL_SECONDS
from engine._support.version import __version__
from engine.board import Board
from engine.coach.judge import MISTAKE, QUICK_LOOK, Judgement, best_lines, judge_move, longer, second_look
from engine.coach.openings import opening_name
from engine.pdn.game import FORCED, Game, Node, Variation
from engine.pdn.writer import line_text, move_label, move_text
from engine.pieces import Color
from engine.results import Line, Score
from engine.search import Engine, Limits

DEFAULT_HASH_MB = 64
_SHOWN_PLIES = 8
_POSITION_LINES = 3
_BEST_LINES = "Crownhead's best lines: "
_GAMES_AHEAD = 4  # for each thread, so that one long game does not leave the others idle


class JudgedMove(NamedTuple):
    board: Board  # the position before the move, with no history
    number: int
    judgement: Judgement

    @property
    def text(self) -> str:
        """Such as `12... 19-23??`."""
        move = move_text(self.board, self.judgement.move)
        return f"{move_label(self.board, self.number)} {move}{self.judgement.mark}"

    @property
    def white_expects(self) -> float:
        """White's expected result after the move."""
        expected = self.judgement.played.score.expected
        return expected if self.board.turn is Color.WHITE else 1 - expected

    @property
    def expectation(self) -> str:
        """What a mistake cost, as a sentence."""
        before, after = self.judgement.best.score.expected, self.judgement.played.score.expected
        return f"{self.board.turn}'s expected result falls from {before:.0%} to {after:.0%}."

    def better_moves(self) -> tuple[Move, ...]:
        """The start of the better line, not cut off in the middle of an exchange."""
        pv = self.judgement.better.pv if self.judgement.better else ()
        end = _SHOWN_PLIES
        while end < len(pv) and pv[end].is_capture:
            end += 1
        return pv[:end]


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

    @property
    def opening(self) -> str:
        """The game's own name for it, or else ours."""
        return self.game.tags.get("Opening", "").strip("? ") or (
            opening_name(self.game.end_board()) if self.moves else ""
        )

    def line_texts(self) -> list[str]:
        board = self.game.board()
        return [
            f"{line.score} ({line.score.expected:.0%}): {line_text(board, line.pv[:_SHOWN_PLIES])}"
            for line in self.lines
        ]

    def annotated(self) -> Game:
        """A copy of the game with the marks, reasons and better lines added to what it had."""
        if self.lines:
            author = self.game.comment.partition(_BEST_LINES)[0]
            return replace(self.game, comment=f"{author.strip()} {_BEST_LINES}{'; '.join(self.line_texts())}".strip())
        if not self.moves:
            return self.game
        annotator, earlier = f"Crownhead {__version__}", self.game.tags.get("Annotator", "").strip("? ")
        annotators = earlier if annotator in earlier else f"{earlier}, {annotator}".lstrip(", ")
        named = {"Opening": opening} if (opening := self.opening) else {}
        nodes = [_annotated(node, move) for node, move in zip(self.game.nodes, self.moves, strict=True)]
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


def _annotated(node: Node, move: JudgedMove) -> Node:
    """The author's own mark stays, and a second analysis repeats nothing."""
    judgement, node = move.judgement, replace(node)
    if judgement.forced and FORCED not in node.nags:
        node.nags += (FORCED,)
    if not judgement.mark:
        return node
    node.mark = node.mark or judgement.mark
    opening = f"{judgement.verdict.capitalize()}: {move_text(move.board, judgement.move)} "
    if opening not in node.comment:
        node.comment = f"{node.comment} {opening}{judgement.reason}.".lstrip()
        node.comment += f" {move.expectation}" if judgement.better else ""
    better = [Node(each) for each in move.better_moves()]
    if better and all(not line.nodes or line.nodes[0].move != better[0].move for line in node.variations):
        node.variations += (Variation(better, comment="Better:"),)
    return node


def _praised_once(moves: list[JudgedMove]) -> list[JudgedMove]:
    """A combination earns one `!`, on its first move."""
    praised = [move.judgement.mark == "!" for move in moves]
    return [
        move._replace(judgement=move.judgement._replace(mark="", reason=""))
        if praised[ply] and ply >= 2 and praised[ply - 2]
        else move
        for ply, move in enumerate(moves)
    ]


def _with_hindsight(engine: Engine, board: Board, move: Move, limits: Limits, hindsight: Score | None) -> Judgement:
    """`hindsight` is the move's score by the search of the next position."""
    is_forced = len(board.legal_moves) == 1
    if is_forced and hindsight is not None:
        line = engine.search(board, depth=_SHOWN_PLIES, multipv=1).lines[0]._replace(score=hindsight)
        return Judgement(line, line, forced=True)
    judgement = judge_move(engine, board, move, limits)
    if hindsight is not None and not judgement.mark and judgement.played.score.expected - hindsight.expected >= MISTAKE:
        return second_look(engine, board, move, limits)
    return judgement


def judge_game(engine: Engine, game: Game, limits: Limits, on_move: Callable[[JudgedMove], object]) -> list[JudgedMove]:
    """From the last move to the first, so that the table already knows how things turned out."""
    steps, board, number = [], game.board(), game.first_number
    for node in game.nodes:
        steps.append((board, node, number))
        number += board.turn is not game.variant.first_mover
        board = node.play(board)
    moves: list[JudgedMove] = []
    for board, node, number in reversed(steps):
        board.pop()
        hindsight = -moves[-1].judgement.best.score if moves and not node.setup else None
        judgement = _with_hindsight(engine, board, node.move, limits, hindsight)
        moves.append(JudgedMove(board.without_history(), number, judgement))
        on_move(moves[-1])
    return _praised_once(moves[::-1])


class _Coach:
    """The settings of an analysis, and the engines that are busy with it, so that it can be cancelled."""

    def __init__(self, limits: Limits, hash_mb: int, threads: int, on_move: Callable[[], object] | None) -> None:
        self._limits, self._hash_mb, self._threads, self._on_move = limits or QUICK_LOOK, hash_mb, threads, on_move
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
                return Analysis(game, judge_game(engine, game, self._limits, self._note))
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
) -> Analysis:
    """Judges each move of the main line. The limits are those of `judge_move`."""
    return _Coach(Limits.of(limits, movetime=movetime, depth=depth, nodes=nodes), DEFAULT_HASH_MB, 1, None).analyse(
        game
    )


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
) -> Generator[Analysis, None, None]:
    """Analyses `concurrency` games at a time, and yields them in order. Their threads call `on_move` each move.

    Ctrl-C first yields the games that were finished ahead of their turn.
    """
    coach = _Coach(Limits.of(limits, movetime=movetime, depth=depth, nodes=nodes), hash_mb, threads, on_move)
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
