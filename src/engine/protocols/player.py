"""Player: what every engine looks like from outside, whatever it speaks."""

import time
from abc import ABC, abstractmethod
from typing import NamedTuple

from engine._board import Move
from engine.board import Board
from engine.protocols.errors import EngineError
from engine.protocols.spec import EngineSpec, Limits
from engine.results import Score
from engine.search import DEFAULT_MOVETIME
from engine.text import printable
from engine.timing import Clock
from engine.variants import Variant

START_SECONDS = 60.0  # to start, and to get ready for a game
STALL_SECONDS = 5.0  # beyond the time that a move was given


class PlayResult(NamedTuple):
    """A legal move, the seconds that it took by our watch, and whatever the engine said of it."""

    move: Move
    seconds: float
    score: Score | None = None
    depth: int | None = None
    nodes: int | None = None


class Request(NamedTuple):
    """One move to find. `deadline` is a time of `time.perf_counter`."""

    board: Board
    limits: Limits
    clock: Clock | None
    opponent_clock: Clock | None
    deadline: float | None


class Player(ABC):
    """From `open_player`. After an EngineError the engine is dead: `restart` it, or open another."""

    def __init__(self, spec: EngineSpec, variant: Variant, start_timeout: float = START_SECONDS) -> None:
        self.spec, self.variant, self.name = spec, variant, spec.name
        self.identity = ""  # what the engine calls itself
        self._start_timeout = start_timeout

    @property
    def dialogue(self) -> tuple[str, ...]:
        """The last lines: `>` to the engine, `<` from it, `!` from its standard error. Safe to print."""
        return ()

    def restart(self) -> None:
        """Starts the engine afresh."""
        self.kill()
        try:
            self._start()
        except BaseException as error:
            self._give_up(error)
            raise

    def new_game(self) -> None:
        """Tells the engine to forget the last game, and waits until it has."""
        try:
            self._new_game()
        except BaseException as error:
            self._give_up(error)
            raise

    def check_limits(self, limits: Limits) -> None:  # noqa: B027
        """Raises EngineRefusedError if the protocol cannot express these limits."""

    def play(
        self,
        board: Board,
        limits: Limits | None = None,
        *,
        clock: Clock | None = None,
        opponent_clock: Clock | None = None,
        timeout: float | None = None,
    ) -> PlayResult:
        """The engine's move. `limits` default to the SPEC's, and with none and no clock it thinks for a second.

        A program that has not answered after `timeout` seconds has stalled. That defaults to five seconds more than
        the clock or the move time allows, and to no limit without either. The board is left as it is.
        """
        if board.variant is not self.variant:
            raise ValueError(f"the board is {board.variant}, but {printable(self.name)} plays {self.variant}")
        if not board.legal_moves:
            raise ValueError("the game is over: there is no legal move")
        limits = self.spec.limits if limits is None else limits
        if clock is None and limits.tc:
            clock = Clock(*limits.tc)
        if clock is None and not limits:
            limits = Limits(DEFAULT_MOVETIME)
        self.check_limits(limits)
        allowed = clock.remaining if clock else limits.movetime
        if timeout is None and allowed is not None:
            timeout = max(allowed, 0) + STALL_SECONDS
        deadline = None if timeout is None else time.perf_counter() + timeout
        try:
            return self._play(Request(board, limits, clock, opponent_clock, deadline))
        except BaseException as error:
            self._give_up(error)
            raise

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

    def _explain(self, error: EngineError) -> str:
        return str(error)

    def _give_up(self, error: BaseException) -> None:
        """A dialogue that broke off cannot be taken up again: the next answer might be to the last question."""
        if not isinstance(error, EngineError):
            self.kill()
            return
        error.args = (printable(f"{self.name} {self._explain(error)}"),)
        self.kill()
        error.dialogue = self.dialogue
