import numpy as np
from numpy.typing import NDArray

from engine.endgame._probe import Prober

def blend(
    records: NDArray[np.void],
    targets: NDArray[np.float32],
    lookahead: float,
    prober: Prober | None = None,
    pieces: int = 0,
) -> None: ...
def scatter(records: NDArray[np.void], prober: Prober, pieces: int, seed: int) -> None: ...
