"""Elo and its error from counts of results.

Counts are of equally spaced scores, worst first: (losses, draws, wins) of games, or the five totals 0, 0.5 ... 2 of
pairs of games. Normalised Elo is from Michel Van den Bergh, "Comments on normalized Elo".
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

Z_95 = 1.959963984540054
ELO_PER_LOGIT = 400 / math.log(10)


class Estimate(NamedTuple):
    """Errors are half the width of a 95% interval."""

    score: float
    elo: float
    elo_error: float
    elo_low: float
    elo_high: float
    nelo: float
    nelo_error: float
    los: float  # the likelihood of superiority, from 0 to 1
    smoothed: bool  # the results had no spread, so the figures rest on `_smoothed`


def elo_from_score(score: float) -> float:
    return ELO_PER_LOGIT * math.log(score / (1 - score))


def score_from_elo(elo: float) -> float:
    return 1 / (1 + math.exp(-elo / ELO_PER_LOGIT))


def cell_scores(counts: Sequence[float]) -> list[float]:
    if len(counts) not in (3, 5) or min(counts) < 0:
        raise ValueError("results are three counts of games or five counts of pairs, none negative")
    return [cell / (len(counts) - 1) for cell in range(len(counts))]


def games_per_sample(counts: Sequence[float]) -> int:
    return len(counts) // 2


def moments(counts: Sequence[float]) -> tuple[float, float]:
    """The mean and the variance of one sample's score."""
    cells, total = list(zip(cell_scores(counts), counts, strict=True)), sum(counts)
    mean = sum(score * count for score, count in cells) / total
    return mean, sum((score - mean) ** 2 * count for score, count in cells) / total


def _smoothed(counts: Sequence[int], score: float, games: int) -> tuple[float, float]:
    """A mean and a variance for results that are all alike, which would give no error and perhaps an infinite Elo.

    The variance counts one more sample at each extreme, and a perfect score one more game, drawn.
    """
    mean = (score * games + 0.5) / (games + 1) if score in (0, 1) else score
    _, variance = moments([counts[0] + 1, *counts[1:-1], counts[-1] + 1])
    return mean, min(variance, mean * (1 - mean))


def _score_interval(mean: float, deviation: float) -> tuple[float, float]:
    """The normal interval, or Wilson's where that would pass 0% or 100%."""
    reach = Z_95 * deviation
    if reach < min(mean, 1 - mean):
        return mean - reach, mean + reach
    pull = reach**2 / (mean * (1 - mean))
    centre, reach = (mean + pull / 2) / (1 + pull), math.hypot(reach, pull / 2) / (1 + pull)
    return centre - reach, centre + reach


def estimate(counts: Sequence[int], games: Sequence[int] | None = None) -> Estimate:
    """The first engine's strength relative to the second's. Every figure is finite.

    Where `counts` are of pairs and some games lack their partners, the counts of all `games` give the score.
    """
    if not any(counts):
        raise ValueError("there are no results to estimate from")
    games = games or counts
    played = sum(games) * games_per_sample(games)
    score, observed_variance = moments(games)[0], moments(counts)[1]
    mean, variance = (score, observed_variance) if observed_variance else _smoothed(counts, score, played)
    deviation = math.sqrt(variance * games_per_sample(counts) / played)
    low, high = map(elo_from_score, _score_interval(mean, deviation))
    nelo_per_score = 2 * ELO_PER_LOGIT / math.sqrt(variance * games_per_sample(counts))
    return Estimate(
        score=score,
        elo=elo_from_score(mean),
        elo_error=(high - low) / 2,
        elo_low=low,
        elo_high=high,
        nelo=(mean - 0.5) * nelo_per_score,
        nelo_error=Z_95 * deviation * nelo_per_score,
        los=0.5 * math.erfc((0.5 - mean) / deviation / math.sqrt(2)),
        smoothed=not observed_variance,
    )
