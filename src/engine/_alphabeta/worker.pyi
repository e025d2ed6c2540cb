from engine._alphabeta.oracle import OracleSource
from engine._alphabeta.table import TranspositionTable
from engine._board import BoardCore, Move
from engine._network.evaluator import Evaluator

MAX_DEPTH: int
MAX_LINES: int
WIN: int
WIN_WITH_DISTANCE: int
DECISIVE: int
LIKELY_WIN: int
PROVEN: int
PROVEN_WIN: int

class Control:
    def stop(self) -> None: ...
    def stop_after(self, seconds: float) -> None: ...

class Worker:
    def forget(self) -> None: ...
    def prepare(
        self,
        board: BoardCore,
        table: TranspositionTable,
        evaluator: Evaluator,
        oracle: OracleSource | None,
        control: Control,
        root_moves: list[Move] | None,
        node_limit: int,
        selective: bool,
        overrides: dict[str, int] | None = None,
    ) -> None: ...
    def iterate(self, depth: int, line_count: int, on_main_thread: bool) -> bool: ...
    def lines(self, line_count: int) -> list[tuple[int, int, tuple[Move, ...]]]: ...
    @property
    def score(self) -> int: ...
    @property
    def nodes(self) -> int: ...
    @property
    def oracle_hits(self) -> int: ...
    @property
    def seldepth(self) -> int: ...
