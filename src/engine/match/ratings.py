"""A rating list by maximum likelihood, for a pool in which anyone may have played anyone any number of times."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from engine.errors import quoted
from engine.match.statistics import ELO_PER_LOGIT, Z_95

_NAMED_PLAYERS = 12  # in an error
MAX_PLAYERS = 5000
Pairings = Mapping[tuple[str, str], Sequence[int]]  # losses, draws and wins of the first
_MAX_STEPS = 200


class Entry(NamedTuple):
    """Ratings compare only within a `group`, and a player who is alone in one has none."""

    name: str
    rating: float | None
    rating_error: float | None  # half the width of a 95% interval
    group: int  # from 1, the largest first
    games: int
    wins: int
    draws: int
    losses: int


def _reach(start: str, edges: Mapping[str, list[str]], unseen: set[str]) -> list[str]:
    """Depth first, each player after all whom it leads to."""
    order, stack = [], [(start, iter(edges[start]))]
    unseen.remove(start)
    while stack:
        following = next((name for name in stack[-1][1] if name in unseen), None)
        if following is None:
            order.append(stack.pop()[0])
        else:
            unseen.remove(following)
            stack.append((following, iter(edges[following])))
    return order


def _groups(names: Sequence[str], pairings: Pairings) -> list[list[str]]:
    """Ratings are finite only among players who have each, through some chain, taken a point from every other."""
    scored: dict[str, list[str]] = {name: [] for name in names}
    conceded: dict[str, list[str]] = {name: [] for name in names}
    for (first, second), (losses, draws, wins) in pairings.items():
        for taker, giver, points in ((first, second, wins + draws), (second, first, losses + draws)):
            if points:
                scored[taker].append(giver)
                conceded[giver].append(taker)
    unseen = set(names)  # Kosaraju's method
    finished = [each for name in names if name in unseen for each in _reach(name, scored, unseen)]
    unseen = set(names)
    groups = [sorted(_reach(name, conceded, unseen)) for name in reversed(finished) if name in unseen]
    return sorted(groups, key=len, reverse=True)


def _fit(names: Sequence[str], pairings: Pairings, anchor: str | None) -> dict[str, tuple[float, float]]:
    """Each rating and its error, from the anchor's or else from the mean. A draw is half a win and half a loss."""
    import numpy as np

    from engine.match.covariance import Covariance

    places, size = {name: place for place, name in enumerate(names)}, len(names)
    rows = [(places[a], places[b], *counts) for (a, b), counts in pairings.items() if a in places and b in places]
    first, second, losses, draws, wins = np.array(rows).T
    games, strengths = losses + draws + wins, np.zeros(size)
    covariance = Covariance(size, first, second)
    for _ in range(_MAX_STEPS):
        expected = 1 / (1 + np.exp(np.clip(strengths[second] - strengths[first], -30, 30)))
        weights, surplus = games * expected * (1 - expected), wins + draws / 2 - games * expected
        covariance.invert(weights)
        step = covariance.times(np.bincount(first, surplus, size) - np.bincount(second, surplus, size))
        strengths += step / max(1.0, abs(step).max())  # Newton's method overshoots on lopsided results.
        if abs(step).max() < 1e-6:
            break
    # Draws make results vary less than wins and losses alone would. One such game is added, for when all are drawn.
    squares = wins * (1 - expected) ** 2 + draws * (0.5 - expected) ** 2 + losses * expected**2
    spread = min(1.0, (squares.sum() + 0.25) / (weights.sum() + 0.25) * (games.sum() + 1) / (games.sum() + 2 - size))
    variances = covariance.diagonal()
    if anchor in places:
        at = places[anchor or ""]
        with_anchor = covariance.times(np.eye(1, size, at)[0])
        strengths, variances = strengths - strengths[at], variances + variances[at] - 2 * with_anchor
    errors = Z_95 * np.sqrt(spread * np.maximum(variances, 0))
    return {
        name: (float(ELO_PER_LOGIT * strengths[at]), float(ELO_PER_LOGIT * errors[at])) for name, at in places.items()
    }


def rating_list(pairings: Pairings, anchor: tuple[str, float] | None = None) -> list[Entry]:
    """Group by group, the strongest first. Each has a mean of zero, unless it holds the anchor."""
    totals: dict[str, list[int]] = {}
    for (first, second), counts in pairings.items():
        for name, own in ((first, counts), (second, counts[::-1])):
            totals[name] = [old + new for old, new in zip(totals.get(name, (0, 0, 0)), own, strict=True)]
    if len(totals) > MAX_PLAYERS:
        raise ValueError(f"a rating list has at most {MAX_PLAYERS:,} players, not {len(totals):,}")
    if anchor and anchor[0] not in totals:
        players = ", ".join(map(quoted, islice(totals, _NAMED_PLAYERS)))
        others = " and others" * (len(totals) > _NAMED_PLAYERS)
        raise ValueError(f"the anchor {quoted(anchor[0])} has no games; the players are {players}{others}")
    entries = []
    for number, group in enumerate(_groups(sorted(totals), pairings), 1):
        pinned, offset = anchor if anchor and anchor[0] in group else (None, 0.0)
        fitted = _fit(group, pairings, pinned) if len(group) > 1 else {}
        for name in sorted(group, key=lambda name: -fitted.get(name, (0,))[0]):
            losses, draws, wins = totals[name]
            rating, error = (fitted[name][0] + offset, fitted[name][1]) if fitted else (None, None)
            entries.append(Entry(name, rating, error, number, losses + draws + wins, wins, draws, losses))
    return entries


def explain(entries: Sequence[Entry]) -> list[str]:
    """Why some have no rating, or one that does not compare with all the others."""
    notes = []
    for entry in (entry for entry in entries if entry.rating is None):
        verb = "won" if entry.wins == entry.games else "lost" if entry.losses == entry.games else ""
        cause = f"{verb} every game" if verb else "won every game against some players and lost all the rest"
        notes.append(f"{entry.name} {cause}, so no finite rating fits.")
    if (groups := len({entry.group for entry in entries if entry.rating is not None})) > 1:
        notes.append(f"The {groups} groups never met, or one won all their games: ratings compare only within a group.")
    return notes
