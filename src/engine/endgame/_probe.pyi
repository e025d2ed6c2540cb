import numpy as np
from numpy.typing import NDArray

from engine._board import BoardCore
from engine.endgame._index import Indexer, Numbering
from engine.endgame._stream import Reader

DRAW: int
EXACT_PIECES: int
MAX_PIECES: int

class Prober:
    def __init__(self, indexer: Indexer) -> None: ...
    def add(self, numbering: Numbering, readers: list[Reader], longest: int) -> None: ...
    def distance(self, board: BoardCore) -> int | None: ...
    def values(self, positions: NDArray[np.uint64], found: NDArray[np.int8]) -> None: ...
