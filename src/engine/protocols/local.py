"""Crownhead as a Player, in this process."""

import time

from engine._alphabeta.worker import MAX_DEPTH
from engine._moves.perft import Perft
from engine.board import Board
from engine.protocols.errors import EngineCrashError, EngineRefusedError
from engine.protocols.player import Player, PlayResult, Request, Thought
from engine.results import SearchResult
from engine.search import Engine, Limits
from engine.search.options import find_option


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

    def _asked(self, request: Request) -> Engine:
        if self._tap:  # There are no lines to hear, so a log gets what UCI would have said.
            self._tap(">", f"position fen {request.board.fen()}")
        return self._running()

    def _begin_ponder(self, request: Request) -> bool:
        self._pondering = self._asked(request).start(request.board, request.limits, ponder=True, in_game=True)
        return True

    def _abandon_ponder(self, deadline: float | None) -> None:
        self._pondering.end()

    def _play(self, request: Request) -> PlayResult:
        started, listener = time.perf_counter(), request.on_thought

        def tell(info: SearchResult) -> None:
            if listener:
                listener(Thought(time.perf_counter() - started, info.score, info.depth, info.nodes, info.pv))

        if request.is_ponder_hit:
            self._pondering.ponderhit()
            found = self._pondering.wait()
        else:
            on_info, in_game = tell if listener else None, self.spec.in_game
            found = self._asked(request).search(request.board, request.limits, on_info=on_info, in_game=in_game)
        self._running()  # A search that `kill` cut short is no answer.
        seconds = time.perf_counter() - started
        if self._tap:
            self._tap("<", f"bestmove {found.move}")
        return PlayResult(found.pv[0], seconds, found.score, found.depth, found.nodes, found.ponder)

    def perft(self, board: Board, depth: int, timeout: float) -> list[tuple[str, int]]:
        return [(str(move), leaves) for move, leaves in Perft().divide(board, depth).items()]
