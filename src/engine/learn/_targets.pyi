import numpy as np
from numpy.typing import NDArray

def blend(records: NDArray[np.void], targets: NDArray[np.float32], lookahead: float) -> None: ...
