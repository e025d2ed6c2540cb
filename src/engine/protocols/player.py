"""Player: what every engine looks like from outside, whatever it speaks."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from engine._board import Move
from engine._support.text import printable
from engine.board import Board
from engine.protocols.errors import EngineError, EngineRefusedError
from engine.protocols.spec import EngineSpec
from engine.protocols.transport.channel import Tap
from engine.results import Score
from engine.search import DEFAULT_LIMITS, Limits
from engine.timing import Clock
from engine.variants import Variant

START_SECONDS = 60.0  # to start, and to get ready for a game
STALL_SECONDS = 5.0  # beyond the time that a move was given
_NODE_SLACK, _POLLED_NODES = 1.25, 4096  # Engines look at their count only now and then.


class PlayResult(NamedTuple):
    """A legal move, the seconds that it took by our watch, and whatever the engine said of it."""

    move: Move
    seconds: float
    score: Score | None = None
    depth: int | None = None
    nodes: int | None = None
    ponder: Move | None = None  # the reply that it expects

    def overruns(self, limits: Limits) -> tuple[bool, bool]:
        """Whether the engine says that it went past its depth, and well past its nodes. A solved game has any depth."""
        is_solved = self.score is not None and self.score.is_decisive
        too_deep = bool(limits.depth and (self.depth or 0) > limits.depth and not is_solved)
        return too_deep, bool(limits.nodes and (self.nodes or 0) > _NODE_SLACK * limits.nodes + _POLLED_NODES)


class Thought(NamedTuple):
    """One of an engine's reports during a search. `seconds` are by our watch."""

    seconds: float
    score: Score | None = None
    depth: int | None = None
    nodes: int | None = None
    pv: tuple[Move, ...] = ()  # as far as it is legal
    illegal: str = ""  # the move that follows it, if that is not


class Request(NamedTuple):
    """One move to find. `deadline` is a time of `time.perf_counter`."""

    board: Board
    limits: Limits  # with the clock, if there is a time control
    opponent_clock: Clock | None
    deadline: float | None
    on_thought: Callable[[Thought], object] | None = None
    is_ponder_hit: bool = False  # The engine is already thinking about this very board.


class Player(ABC):
    """From `open_player`. After an EngineError the engine is dead: `restart` it, or open another."""

    def __init__(
        self, spec: EngineSpec, variant: Variant, start_timeout: float = START_SECONDS, tap: Tap | None = None
    ) -> None:
        self.spec, self.variant, self.name = spec, variant, spec.name
        self.identity = ""  # what the engine calls itself
        self._start_timeout, self._tap = start_timeout, tap
        self._pondered: Board | None = None

    @property
    def dialogue(self) -> tuple[str, ...]:
        """The last lines: `>` to the engine, `<` from it, `!` from its standard error. Safe to print."""
        return ()

    def restart(self) -> None:
        """Starts the engine afresh."""
        self.kill()
        self._pondered = None
        with self._dying_on_error():
            self._start()

    def new_game(self) -> None:
        """Tells the engine to forget the last game, and waits until it has."""
        self.stop_pondering()
        with self._dying_on_error():
            self._new_game()

    def check_limits(self, limits: Limits) -> None:  # noqa: B027
        """Raises EngineRefusedError if the protocol cannot express these limits."""

    @classmethod  # noqa: B027
    def check_game(cls, board: Board) -> None:
        """Raises EngineRefusedError if the protocol cannot carry all that decides which moves are legal."""

    def play(
        self,
        board: Board,
        limits: Limits | None = None,
        *,
        clock: Clock | None = None,
        opponent_clock: Clock | None = None,
        timeout: float | None = None,
        on_thought: Callable[[Thought], object] | None = None,
    ) -> PlayResult:
        """The engine's move. `limits` default to the SPEC's, and with none and no clock it thinks for a second.

        A program that has not answered after `timeout` seconds has stalled. That defaults to five seconds more than
        the clock or the move time allows, and to no limit without either. The board is left as it is.
        """
        if board.variant is not self.variant:
            raise ValueError(f"the board is {board.variant}, but {printable(self.name)} plays {self.variant}")
        if not board.legal_moves:
            raise ValueError("the game is over: there is no legal move")
        self.check_game(board)
        limits = self._complete(limits, clock)
        allowed = limits.clock.remaining if limits.clock else limits.movetime
        if timeout is None and allowed is not None:
            timeout = max(allowed, 0) + STALL_SECONDS
        started = time.perf_counter()
        deadline = None if timeout is None else started + timeout
        pondered, self._pondered = self._pondered, None
        is_hit = pondered is not None and (pondered, pondered.ply) == (board, board.ply)
        with self._dying_on_error():
            lost = 0.0
            if pondered is not None and not is_hit:
                self._abandon_ponder(deadline)
                lost = time.perf_counter() - started
            result = self._play(Request(board, limits, opponent_clock, deadline, on_thought, is_hit))
        return result._replace(seconds=result.seconds + lost) if lost else result

    def ponder(self, board: Board, *, clock: Clock | None = None, opponent_clock: Clock | None = None) -> None:
        """Lets the engine think about a board that it expects, until the next call. Some protocols cannot."""
        self.stop_pondering()
        if board.legal_moves and self._begin_ponder(Request(board, self._complete(None, clock), opponent_clock, None)):
            self._pondered = board.copy()

    def stop_pondering(self) -> None:
        pondered, self._pondered = self._pondered, None
        if pondered is not None:
            with self._dying_on_error():
                self._abandon_ponder(time.perf_counter() + STALL_SECONDS)

    def perft(self, board: Board, depth: int, timeout: float) -> list[tuple[str, int]]:
        """The engine's own count of the leaves below each move, as it spells them."""
        raise EngineRefusedError(f"{printable(self.name)} speaks {self.spec.protocol}, a protocol that has no perft")

    def close(self) -> None:
        """Asks the engine to quit, and kills it if it lingers."""
        self.kill()

    @abstractmethod
    def kill(self) -> None:
        """Ends the engine at once. Another thread may call this to break off `play`."""

    def __enter__(self) -> "Player":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @abstractmethod
    def _start(self) -> None: ...

    @abstractmethod
    def _new_game(self) -> None: ...

    @abstractmethod
    def _play(self, request: Request) -> PlayResult: ...

    def _begin_ponder(self, request: Request) -> bool:
        return False

    def _abandon_ponder(self, deadline: float | None) -> None:  # noqa: B027
        """Stops the search, and drops its answer."""

    def _complete(self, limits: Limits | None, clock: Clock | None) -> Limits:
        limits = Limits.of(self.spec.limits if limits is None else limits, clock=clock) or DEFAULT_LIMITS
        self.check_limits(limits)
        return limits._replace(clock=limits.running_clock)

    def _explain(self, error: EngineError) -> str:
        return str(error)

    @contextmanager
    def _dying_on_error(self) -> Iterator[None]:
        """A dialogue that broke off cannot be taken up again: the next answer might be to the last question."""
        try:
            yield
        except EngineError as error:
            error.args = (printable(f"{self.name} {self._explain(error)}"),)
            self.kill()
            error.dialogue = self.dialogue
            raise
        except BaseException:
            self.kill()
            raise
