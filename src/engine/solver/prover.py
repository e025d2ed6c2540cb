"""Runs a proof search on an engine's threads, within an allowance, and reads its lines."""

import math
import time
from collections.abc import Sequence

from engine._alphabeta.worker import Control
from engine._board import Move
from engine._support.checks import MAX_COUNT
from engine._support.threads import map_in_threads
from engine.board import Board
from engine.pieces import Color
from engine.search import Engine
from engine.solver._proof import ProofSearch

_MAX_LINE = 200  # plies
_MB_A_SECOND = 16  # for each thread; touching a larger table for the first time would use up a short allowance


class Allowance:
    """The nodes and the seconds that are left for some work. What a part spends is spent from the whole too."""

    def __init__(self, nodes: float, seconds: float, whole: "Allowance | None" = None) -> None:
        self.nodes, self._deadline, self._whole = nodes, time.perf_counter() + seconds, whole

    @property
    def seconds(self) -> float:
        return self._deadline - time.perf_counter()

    def __bool__(self) -> bool:
        return self.nodes > 0 and self.seconds > 0

    def part(self, share: float) -> "Allowance":
        """Of what is left."""
        return Allowance(self.nodes * share, self.seconds * share, self)

    def spend(self, nodes: int) -> None:
        self.nodes -= nodes
        if self._whole is not None:
            self._whole.spend(nodes)


class Prover:
    """Finds out, for moves on one board, whether `attacker` wins after them."""

    def __init__(self, engine: Engine, board: Board, attacker: Color, seconds: float = math.inf) -> None:
        """`seconds` is about the most that it will get."""
        self._engine, self._board, self._attacker = engine, board, attacker
        self._threads = int(engine.options["threads"])
        self._hash_mb = math.ceil(min(int(engine.options["hash_mb"]), seconds * self._threads * _MB_A_SECOND))
        self._search: ProofSearch | None = None
        self.wins: dict[Move, bool | None] = {}  # None where it has given up

    def open_among(self, moves: Sequence[Move]) -> list[Move]:
        return [move for move in moves if move not in self.wins]

    def work_on(self, moves: Sequence[Move], allowance: Allowance) -> None:
        """Until one more of them succeeds for the side to move, or all have failed."""
        if not (moves := self.open_among(moves)) or not allowance:
            return
        engine, threads, control = self._engine, self._threads, Control()
        search = self._search = self._search or ProofSearch(
            self._board, self._attacker, *engine.knowledge_of(self._board), self._hash_mb
        )
        node_limit = math.ceil(min(allowance.nodes / threads, MAX_COUNT))
        control.stop_after(allowance.seconds)

        def run(_: int) -> tuple[int, dict[Move, bool | None]]:
            found = search.run(list(moves), control, node_limit)
            control.stop()
            return found

        for nodes, settled in map_in_threads(run, range(threads), threads, control.stop):
            allowance.spend(max(nodes, 1))
            self.wins |= {move: wins for move, wins in settled.items() if self.wins.get(move) is None}

    def line_from(self, move: Move) -> tuple[Move, ...]:
        """The side that succeeds takes the shortest way that was found, and the other the hardest to answer."""
        board = self._board.copy()
        line = [board.push(move)]
        while len(line) < _MAX_LINE and not board.is_game_over():
            costs = self._costs(board, self.wins[move])
            succeeds = (board.turn is self._attacker) == self.wins[move]
            if not costs or (not succeeds and len(costs) < len(board.legal_moves)):
                break
            line.append(board.push((min if succeeds else max)(costs, key=costs.__getitem__)))
        return tuple(line)

    def _costs(self, board: Board, wins: bool | None) -> dict[Move, tuple[int, int]]:
        """The length and the effort of each move that is known to keep that result."""
        costs = {}
        for move in board.legal_moves:
            board.push(move)
            finding = self._search and self._search.finding(board)
            board.pop()
            if finding and finding[0] == wins:
                costs[move] = finding[1:]
        return costs
