"""A Python function as a Player."""

import time

from engine._board import Move
from engine.errors import MoveError
from engine.protocols.errors import EngineIllegalMoveError
from engine.protocols.player import Player, PlayResult, Request


class FunctionPlayer(Player):
    """The function gets a board of its own, and knows of no limits. What it raises reaches the caller as it is."""

    def kill(self) -> None:
        """There is nothing to end."""

    def _start(self) -> None:
        """There is nothing to start."""

    def _new_game(self) -> None:
        """A function tells a new game by the board's history."""

    def _play(self, request: Request) -> PlayResult:
        assert self.spec.function
        started = time.perf_counter()
        answer = self.spec.function(request.board.copy())
        seconds = time.perf_counter() - started
        if not isinstance(answer, Move | str):
            raise TypeError(f"{self.name} must return a Move or its text, not {type(answer).__name__}")
        try:
            return PlayResult(request.board.parse_move(answer), seconds)
        except MoveError as error:
            raise EngineIllegalMoveError(f"returned no legal move: {error}") from None
