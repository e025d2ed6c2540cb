import numpy as np
from numpy.typing import NDArray

from engine._alphabeta.worker import Worker

MAX_RECORDS_PER_GAME: int

def play(worker: Worker, seed: int, first: int, games: int, nodes: int, endings: int, out: NDArray[np.void]) -> int: ...
