"""Ratings of several engines from all their results at once."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from engine.match.statistics import ELO_PER_LOGIT, Z_95, games_per_sample, moments, smoothed_moments

_MAX_STEPS = 100


class Rating(NamedTuple):
    """Relative to the mean of the field, with half the width of a 95% interval."""

    elo: float
    error: float


def rate(engine_count: int, results: Mapping[tuple[int, int], Sequence[int]]) -> list[Rating]:
    """The Bradley-Terry ratings of greatest likelihood. `results` holds each pairing's counts, for its first engine.

    Each pairing counts one more game, drawn, so that no rating is infinite. The errors come from the observed spread
    of the results (a sandwich estimate), so they allow for draws and for paired openings.
    """
    import numpy as np

    sides = np.zeros((len(results), engine_count))
    for row, (first, second) in enumerate(results):
        sides[row, first], sides[row, second] = 1, -1
    per_sample = np.array([games_per_sample(counts) for counts in results.values()])
    played = per_sample * [sum(counts) for counts in results.values()]
    games, points = played + 1, played * [moments(counts)[0] for counts in results.values()] + 0.5
    points_variance = played * per_sample * [smoothed_moments(counts)[1] for counts in results.values()]
    strengths = np.zeros(engine_count)
    for _ in range(_MAX_STEPS):
        expected = 1 / (1 + np.exp(-sides @ strengths))
        information = sides.T * (games * expected * (1 - expected)) @ sides
        response = np.linalg.pinv(information, 1e-12, hermitian=True) @ sides.T
        step = response @ (points - games * expected)
        strengths += step / max(1.0, abs(step).max())  # Newton's method overshoots on lopsided results.
        if abs(step).max() < 1e-9:
            break
    errors = Z_95 * np.sqrt(response**2 @ points_variance)
    return [Rating(*map(float, row)) for row in ELO_PER_LOGIT * np.column_stack([strengths, errors])]
