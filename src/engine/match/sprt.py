"""The sequential probability ratio test, with the exact generalised likelihood ratio.

Each hypothesis is the most likely distribution of results that has its Elo: see Michel Van den Bergh, "The generalized
likelihood ratio for the expectation value of a multinomial distribution" and "Comments on normalized Elo".
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from engine.errors import quoted
from engine.match.statistics import (
    ELO_PER_LOGIT,
    cell_scores,
    elo_from_score,
    games_per_sample,
    moments,
    score_from_elo,
)
from engine.match.words import parse_words

MAX_ELO = 200
_EMPTY_CELL = 0.001
_MAX_STEPS = 200
_TOLERANCE = 1e-13


@dataclass(frozen=True)
class Sprt:
    """Tests H0, that the first engine is `elo0` stronger than the second, against H1, that it is `elo1` stronger."""

    elo0: float = 0.0
    elo1: float = 5.0
    alpha: float = 0.05
    beta: float = 0.05
    model: str = "normalized"

    def __post_init__(self) -> None:
        if not -MAX_ELO <= self.elo0 < self.elo1 <= MAX_ELO:
            raise ValueError(f"elo0 must be below elo1, and both between -{MAX_ELO} and {MAX_ELO}")
        if not (1e-9 <= self.alpha < 0.5 and 1e-9 <= self.beta < 0.5):
            raise ValueError("alpha and beta must be above 0 and below 0.5")
        if self.model not in _MODELS:
            raise ValueError(f"the model must be one of {', '.join(_MODELS)}, not {quoted(self.model)}")

    @classmethod
    def parse(cls, text: str) -> "Sprt":
        """From `0,5` or `elo0=0 elo1=5 alpha=0.05 beta=0.05 model=logistic`."""
        return parse_words(cls, text.replace("normalised", "normalized"))

    @property
    def bounds(self) -> tuple[float, float]:
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    @property
    def counts_pairs(self) -> bool:
        """BayesElo is a model of single games."""
        return self.model != "bayesian"

    def llr(self, counts: Sequence[int]) -> float:
        """The log-likelihood ratio of H1 to H0, from counts as `estimate` takes them."""
        if not any(counts):
            return 0.0
        filled = [count or _EMPTY_CELL for count in counts]
        observed = [count / sum(filled) for count in filled]
        null, alternative = (_MODELS[self.model](observed, elo) for elo in (self.elo0, self.elo1))
        return sum(count * math.log(p1 / p0) for count, p0, p1 in zip(filled, null, alternative, strict=True))

    def verdict(self, llr: float) -> str | None:
        """The accepted hypothesis, `H0` or `H1`, or None while the test goes on."""
        lower, upper = self.bounds
        return "H0" if llr <= lower else "H1" if llr >= upper else None


def _most_likely(observed: Sequence[float], values: Sequence[float]) -> list[float]:
    """The distribution nearest to `observed` under which `values` has a mean of zero."""
    cells = list(zip(observed, values, strict=True))
    low, high, multiplier = -1 / max(values), -1 / min(values), 0.0
    for _ in range(_MAX_STEPS):  # Newton's method on the Lagrange multiplier, kept inside a shrinking bracket
        terms = [(share, value / (1 + multiplier * value)) for share, value in cells]
        mean = sum(share * term for share, term in terms)
        step = mean / sum(share * term**2 for share, term in terms)
        if abs(step) < _TOLERANCE:
            break
        low, high = (multiplier, high) if mean > 0 else (low, multiplier)
        multiplier = multiplier + step if low < multiplier + step < high else (low + high) / 2
    return [share / (1 + multiplier * value) for share, value in cells]


def _logistic(observed: Sequence[float], elo: float) -> list[float]:
    return _most_likely(observed, [score - score_from_elo(elo) for score in cell_scores(observed)])


def _normalized(observed: Sequence[float], nelo: float) -> list[float]:
    """The constraint (mean - 1/2) / deviation = t is not linear, so it is linearised again until the fit is still."""
    t_value = nelo / (2 * ELO_PER_LOGIT) * math.sqrt(games_per_sample(observed))
    fit = [1 / len(observed)] * len(observed)
    for _ in range(_MAX_STEPS):
        mean, variance = moments(fit)
        slope = t_value / (2 * math.sqrt(variance))
        values = [score - 0.5 - slope * (variance + (score - mean) ** 2) for score in cell_scores(observed)]
        fit, previous = _most_likely(observed, values), fit
        if math.dist(fit, previous) < 1e-10:
            break
    return fit


def _bayesian(observed: Sequence[float], elo: float) -> list[float]:
    if len(observed) != 3:
        raise ValueError("the bayesian model takes counts of games, not of pairs")
    draw_elo = -(elo_from_score(observed[0]) + elo_from_score(observed[2])) / 2
    loss, win = score_from_elo(-elo - draw_elo), score_from_elo(elo - draw_elo)
    return [loss, 1 - loss - win, win]


_MODELS = {"normalized": _normalized, "logistic": _logistic, "bayesian": _bayesian}
