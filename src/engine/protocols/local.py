"""Crownhead as a Player, in this process."""

import time

from engine._alphabeta.worker import MAX_DEPTH
from engine.options import find_option
from engine.protocols.errors import EngineCrashError, EngineRefusedError
from engine.protocols.player import Player, PlayResult, Request
from engine.protocols.spec import Limits
from engine.search import Engine


class LocalPlayer(Player):
    """It keeps to its limits, so it cannot stall and has no use for a deadline."""

    _engine: Engine | None = None

    def check_limits(self, limits: Limits) -> None:
        if limits.depth and limits.depth > MAX_DEPTH:
            raise EngineRefusedError(f"Crownhead searches to a depth of at most {MAX_DEPTH}, not {limits.depth}")

    def kill(self) -> None:
        engine, self._engine = self._engine, None
        if engine:
            engine.close()

    def _start(self) -> None:
        try:
            options = {find_option(name).keyword: value for name, value in self.spec.options.items()}
            if find_option("variant").parse(options.pop("variant", self.variant)) != self.variant.name:
                raise ValueError(f"the game is {self.variant}, and option.Variant names another")
            self._engine = Engine(self.variant, **options)  # type: ignore[arg-type]
        except (ValueError, OSError) as error:
            raise EngineRefusedError(f"cannot start: {error}") from None
        self.identity = "Crownhead"

    def _running(self) -> Engine:
        if self._engine is None:
            raise EngineCrashError("was closed")
        return self._engine

    def _new_game(self) -> None:
        self._running().new_game()

    def _play(self, request: Request) -> PlayResult:
        limits, started = request.limits, time.perf_counter()
        found = self._running().search(
            request.board,
            movetime=limits.movetime,
            depth=limits.depth,
            nodes=limits.nodes,
            clock=request.clock,
            in_game=True,
        )
        self._running()  # A search that `kill` cut short is no answer.
        return PlayResult(found.pv[0], time.perf_counter() - started, found.score, found.depth, found.nodes)
