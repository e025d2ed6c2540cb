import numpy as np
from numpy.typing import NDArray

def step(
    weights: NDArray[np.float32],
    gradients: NDArray[np.float32],
    means: NDArray[np.float32],
    variances: NDArray[np.float32],
    limits: NDArray[np.float32],
    number: int,
    rate: float,
) -> None: ...
