import numpy as np
from numpy.typing import NDArray

from engine._board import BoardCore
from engine.endgame._cache import PageCache
from engine.endgame._index import Indexer, Numbering
from engine.endgame._stream import Reader

DRAW: int
EXACT_PIECES: int
MAX_PIECES: int

class Prober:
    def __init__(self, indexer: Indexer, cache_mb: int) -> None: ...
    def add(
        self,
        numbering: Numbering,
        readers: list[Reader],
        longest: int,
        stage_plies: int,
        idle_plies: int,
        doubted: frozenset[int],
    ) -> None: ...
    @property
    def cache(self) -> PageCache: ...
    def value(self, board: BoardCore) -> int | None: ...
    def bounds(self, board: BoardCore) -> tuple[int, int] | None: ...
    def values(self, positions: NDArray[np.uint64], found: NDArray[np.int8]) -> None: ...
