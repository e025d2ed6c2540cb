"""What `check-engine` asks of an engine. Each check raises an EngineError or a Fault, or passes."""

import itertools
import random
import time
from collections.abc import Callable
from typing import NamedTuple

from engine.board import Board
from engine.errors import MoveError, quoted
from engine.pieces import Color, Piece
from engine.protocols.dxp import format as dxp
from engine.protocols.dxp.client import DxpPlayer
from engine.protocols.errors import EngineStallError
from engine.protocols.hub.client import HubPlayer
from engine.protocols.player import Player, Thought
from engine.protocols.remote import PipedPlayer
from engine.search import Limits
from engine.timing import Clock
from engine.variants import Variant

_SHORT = Limits(movetime=0.05)
_SEARCH_UNDER_WAY_SECONDS = 0.1
_CLOCK_SECONDS = 3.0
_PLAYED_PLIES = 4


class Fault(Exception):
    """The engine broke a rule of its protocol."""


class Check(NamedTuple):
    name: str
    run: Callable[[], object]


class _Words(NamedTuple):
    """A line protocol's words for what the clients never need to say."""

    ping: str
    pong: str
    answer: str
    analyse: tuple[str, ...]
    ponder: tuple[str, ...]
    ponderhit: str
    no_time: tuple[str, ...]
    negative_time: tuple[str, ...]
    holds_answer: bool = False  # until told to stop or of a ponder hit


_UCI = _Words(
    "isready",
    "readyok",
    "bestmove",
    analyse=("go infinite",),
    ponder=("go ponder wtime 1000 btime 1000",),
    ponderhit="ponderhit",
    no_time=("go wtime 0 btime 0",),
    negative_time=("go wtime -500 btime -500",),
    holds_answer=True,
)
_HUB = _Words(
    "ping",
    "pong",
    "done",
    analyse=("level infinite", "go analyze"),
    ponder=("level time=1", "go ponder"),
    ponderhit="ponder-hit",
    no_time=("level time=0", "go think"),
    negative_time=("level time=-0.5", "go think"),
)


def _multiple_capture(variant: Variant, color: Color) -> Board:
    rng, board = random.Random(0), Board(variant)
    while board.turn is not color or min((len(move.captured) for move in board.legal_moves), default=0) < 2:
        if board.is_game_over():
            board = Board(variant)
        board.push(rng.choice(board.legal_moves))
    return board


def _drawn_ending(variant: Variant) -> Board:
    """Two kings that go to and fro until a rule draws the game."""
    for white, black in itertools.permutations(range(1, variant.squares + 1), 2):
        kings = {white: Piece(Color.WHITE, True), black: Piece(Color.BLACK, True)}
        board = Board.from_pieces(variant, Color.WHITE, kings)
        while not board.is_game_over():
            last = board.move_stack[-2:-1]
            board.push(max(board.legal_moves, key=lambda move: any(move.target == each.origin for each in last)))
        if len(board.legal_moves) > 1:
            break
    return board


def _lopsided(variant: Variant, mover: Color, leader: Color) -> Board:
    """The start, where one side has only the third of its men that stand furthest back."""
    from_the_top = [at for at in variant.squares_by_bit if at in variant.start_squares(leader.opponent)]
    behind = from_the_top[:: 1 if leader is Color.WHITE else -1][: variant.men // 3]
    pieces = {at: piece for at, piece in Board(variant).pieces().items() if piece.color is leader or at in behind}
    return Board.from_pieces(variant, mover, pieces)


class Checks:
    """Those that any Player can take. `patience` is the seconds to wait for each answer."""

    def __init__(self, player: Player, patience: float) -> None:
        self._player, self._patience = player, patience
        self._start = Board(player.variant)

    def steps(self) -> list[Check]:
        variant = self._player.variant
        has_draws, material_decides = not variant.crowning_wins, not variant.no_move_wins
        return [
            Check("gets ready for a new game", self._player.new_game),
            Check("plays from the start position", lambda: self._play(self._start)),
            Check("follows the moves of a game", self._plays_on),
            Check("takes several pieces as White", lambda: self._play(_multiple_capture(variant, Color.WHITE))),
            Check("takes several pieces as Black", lambda: self._play(_multiple_capture(variant, Color.BLACK))),
            *[Check("gives a move in a drawn position", lambda: self._play(_drawn_ending(variant)))] * has_draws,
            *[Check("scores for the side to move", self._scores_for_the_mover)] * material_decides,
            Check("reports only legal lines of play", self._reports_legal_lines),
            Check("keeps to its clock", self._keeps_clock),
        ]

    def _play(self, board: Board, limits: Limits = _SHORT) -> None:
        self._player.play(board, limits, timeout=self._patience)

    def _plays_on(self) -> None:
        board = self._start.copy()
        for _ in range(_PLAYED_PLIES):
            board.push(board.legal_moves[0])
            board.push(self._player.play(board, _SHORT, timeout=self._patience).move)

    def _scores_for_the_mover(self) -> None:
        for mover, leader in itertools.product(Color, Color):
            board = _lopsided(self._player.variant, mover, leader)
            score = self._player.play(board, _SHORT, timeout=self._patience).score
            if score is not None and score.value and (score.value > 0) != (mover is leader):
                raise Fault(f"said {score} for {mover}, with {leader} far ahead (in {board.fen()})")

    def _reports_legal_lines(self) -> None:
        variant = self._player.variant
        for board in (self._start, *(_multiple_capture(variant, color) for color in Color)):
            thoughts: list[Thought] = []
            self._player.play(board, _SHORT, timeout=self._patience, on_thought=thoughts.append)
            for thought in filter(lambda thought: thought.illegal, thoughts):
                line = " ".join(map(str, thought.pv)) or "no move"
                raise Fault(f"after {line} its line has the illegal {quoted(thought.illegal)} (from {board.fen()})")

    def _keeps_clock(self) -> None:
        clock = Clock(_CLOCK_SECONDS)
        seconds = self._player.play(self._start, Limits(clock=clock), timeout=clock.remaining + self._patience).seconds
        if seconds > clock.remaining:
            raise Fault(f"took {seconds:.2f} s with {clock.remaining:g} s on its clock")


class LineChecks(Checks):
    def __init__(self, player: PipedPlayer, patience: float) -> None:
        super().__init__(player, patience)
        self._piped = player
        self._words = _HUB if isinstance(player, HubPlayer) else _UCI

    def steps(self) -> list[Check]:
        words = self._words
        searches = [
            Check("gives a move with no time left", lambda: self._answers(*words.no_time)),
            Check("gives a move with a negative time", lambda: self._answers(*words.negative_time)),
            Check("gives a move when told to stop", lambda: self._interrupted(words.analyse, "stop")),
            Check("gives a move after a ponder hit", lambda: self._interrupted(words.ponder, words.ponderhit)),
            Check("gives a move after a ponder miss", lambda: self._interrupted(words.ponder, "stop")),
            Check(f"answers {words.ping} during a search", self._pongs_in_search),
        ]
        is_hub_1 = isinstance(self._piped, HubPlayer) and self._piped.version == 1
        return [
            *super().steps(),
            Check("searches to a depth", lambda: self._play(self._start, Limits(depth=3))),
            *([] if is_hub_1 else searches),
            Check("ignores an unknown command", self._ignores_nonsense),
            Check("exits on quit", lambda: self._exits(lambda: self._piped.channel.send("quit"))),
            Check("exits at the end of its input", self._exits_at_end_of_input),
        ]

    def _await(self, word: str, seconds: float | None = None) -> str:
        deadline = time.perf_counter() + (seconds or self._patience)
        try:
            while (line := self._piped.channel.receive(deadline)).split()[0] != word:
                pass
        except EngineStallError:
            raise EngineStallError(f"no {word!r} came within {self._patience:g} s") from None
        return line

    def _check_answer(self, line: str) -> None:
        self._piped.read_move(self._start, line)

    def _answers(self, *commands: str) -> None:
        self._piped.channel.send(self._piped.position_command(self._start), *commands)
        self._check_answer(self._await(self._words.answer))

    def _is_still_searching(self, commands: tuple[str, ...]) -> bool:
        self._piped.channel.send(self._piped.position_command(self._start), *commands)
        try:
            early = self._await(self._words.answer, _SEARCH_UNDER_WAY_SECONDS)
        except EngineStallError:
            return True
        if self._words.holds_answer:
            raise Fault("gave its move before it was told to")
        self._check_answer(early)
        return False

    def _interrupted(self, commands: tuple[str, ...], interruption: str) -> None:
        if self._is_still_searching(commands):
            self._piped.channel.send(interruption)
            self._check_answer(self._await(self._words.answer))

    def _pongs_in_search(self) -> None:
        searching = self._is_still_searching(self._words.analyse)
        self._pongs()
        if searching:
            self._piped.channel.send("stop")
            self._await(self._words.answer)

    def _pongs(self) -> None:
        self._piped.channel.send(self._words.ping)
        self._await(self._words.pong)

    def _ignores_nonsense(self) -> None:
        self._piped.channel.send("no-such-command key=value")
        self._pongs()

    def _exits(self, cause: Callable[[], object]) -> None:
        cause()
        if self._piped.process and not self._piped.process.ending(self._patience):
            raise Fault(f"was still running after {self._patience:g} s")

    def _exits_at_end_of_input(self) -> None:
        self._piped.restart()
        assert self._piped.process
        self._exits(self._piped.process.close_input)


class DxpChecks(Checks):
    def __init__(self, player: DxpPlayer, patience: float) -> None:
        super().__init__(player, patience)
        self._dxp = player

    def steps(self) -> list[Check]:
        return [
            *super().steps(),
            Check("plays on after a chat message", self._chats),
            Check("answers a take-back request", self._takes_back),
            Check("confirms the end of a game", lambda: self._dxp.end_game(self._patience)),
        ]

    def _chats(self) -> None:
        self._dxp.channel.send(str(dxp.Chat("Good luck!")))
        self._play(self._start)

    def _takes_back(self) -> None:
        self._play(self._start)
        self._dxp.channel.send(str(dxp.BackRequest(1, self._start.turn)))
        deadline = time.perf_counter() + self._patience
        if self._dxp.expect(dxp.BackAnswer, deadline).code == dxp.ACCEPTED:
            try:
                self._dxp.expect(dxp.MoveMessage, deadline).on(self._start)
            except MoveError as error:
                raise Fault(f"accepted it, but then played an {error}") from None
