import numpy as np
from numpy.typing import NDArray

from engine._board import BoardCore
from engine.pdn.game import Node

NO_POSITIONS: bytes

def trail(board: BoardCore, nodes: list[Node]) -> tuple[bytes, list[int]]: ...
def first_matches(
    trails: bytes, out: NDArray[np.int32], pattern: tuple[int, int, int], material: tuple[int, ...] | None
) -> int: ...
