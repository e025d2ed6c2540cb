from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

def trail(positions: Iterable[tuple[int, int, int]]) -> bytearray: ...
def first_matches(
    trails: bytes, out: NDArray[np.int32], pattern: tuple[int, int, int], material: tuple[int, ...] | None
) -> int: ...
