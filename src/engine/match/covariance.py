"""The inverse of the ratings' information matrix, without ever holding a whole matrix."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_BLOCK = 256  # rows


class Covariance:
    """Of strengths with a mean of zero. It keeps only the inverse of the Cholesky factor, which is triangular."""

    def __init__(self, size: int, first: NDArray[Any], second: NDArray[Any]) -> None:
        self._size, self._later, self._earlier = size, np.maximum(first, second), np.minimum(first, second)
        self._blocks: list[NDArray[np.float64]] = []  # of rows, each up to its diagonal

    def invert(self, weights: NDArray[np.float64]) -> None:
        """Each pairing's weight is its information. The factor grows by bordering, a block of players at a time."""
        size, self._blocks = self._size, []
        own = np.bincount(self._later, weights, size) + np.bincount(self._earlier, weights, size)
        for start in range(0, size, _BLOCK):
            stop = min(start + _BLOCK, size)
            rows = np.full((stop - start, stop), 1 / size)  # The constant pins the mean.
            met = (start <= self._later) & (self._later < stop)
            np.subtract.at(rows, (self._later[met] - start, self._earlier[met]), weights[met])
            border = np.hstack([rows[:, :0], *(rows[:, : block.shape[1]] @ block.T for block in self._blocks)])
            corner = rows[:, start:] + np.diag(own[start:stop]) - border @ border.T  # Only its lower half is read.
            inverse = np.linalg.inv(np.linalg.cholesky(corner))
            self._blocks.append(np.hstack([-inverse @ self._through(border), inverse]))

    def times(self, vector: NDArray[Any]) -> NDArray[np.float64]:
        halfway = np.concatenate([block @ vector[: block.shape[1]] for block in self._blocks])
        product: NDArray[np.float64] = self._through(halfway[None])[0] - vector.mean()
        return product

    def diagonal(self) -> NDArray[np.float64]:
        variances = np.full(self._size, -1 / self._size)
        for block in self._blocks:
            variances[: block.shape[1]] += (block**2).sum(axis=0)
        return variances

    def _through(self, rows: NDArray[np.float64]) -> NDArray[np.float64]:
        """Their product with the blocks so far."""
        product = np.zeros_like(rows)
        for block in self._blocks:
            height, width = block.shape
            product[:, :width] += rows[:, width - height : width] @ block
        return product
