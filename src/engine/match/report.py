"""A match's results as plain data, ready for JSON."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from engine.match.ratings import Entry, explain, rating_list
from engine.match.record import Effort
from engine.match.settings import MatchSettings
from engine.match.sprt import Sprt
from engine.match.standings import Standings, Tally
from engine.match.statistics import Estimate, estimate
from engine.match.transcript import limits_text
from engine.pieces import Color

_TIME_SLACK, _DELAY_SECONDS = 1.25, 0.005


def describe_results(settings: MatchSettings, standings: Standings) -> dict[str, Any]:
    """The figures at the top are the first engine's, against all its opponents."""
    names = [standings.names.get(place, spec.name) for place, spec in enumerate(settings.players)]
    ratings = _ratings(standings, names)
    rated = {entry.name: entry for entry in ratings}
    engines = [
        {
            "name": names[place],
            "limits": limits_text(spec.limits),
            **_describe_games(standings.totals[place]),
            **{key: getattr(rated.get(names[place]), key, None) for key in ("rating", "rating_error", "group")},
            **_describe_effort(standings.efforts[place]),
            "forfeits": dict(standings.forfeits[place]),
        }
        for place, spec in enumerate(settings.players)
    ]
    return {
        **describe_tally(standings.totals[0]),
        "games": standings.games,
        "terminations": dict(standings.terminations.most_common()),
        "engines": engines,
        "notes": explain(ratings),
        "pairings": [
            {"engine": names[first], "opponent": names[second], **describe_tally(tally)}
            for (first, second), tally in standings.pairings.items()
        ],
    }


def overrun_warnings(settings: MatchSettings, standings: Standings) -> Iterator[str]:
    """An engine that goes past its limit plays at odds that the report would otherwise hide."""
    for place, (spec, effort) in enumerate(zip(settings.players, standings.efforts, strict=True)):
        name, limits = standings.names.get(place, spec.name), spec.limits
        for limit, moves in (
            (f"depth={limits.depth}", effort.past_depth),
            (f"nodes={limits.nodes}", effort.past_nodes),
        ):
            if moves:
                yield f"{name} went past its limit of {limit} on {moves:,} of {effort.moves:,} moves"
        mean = effort.time / 1e6 / max(effort.moves, 1)
        if limits.movetime and mean > _TIME_SLACK * limits.movetime + _DELAY_SECONDS:
            yield f"{name} went past its limit of movetime={limits.movetime}, with {mean:.3f} s a move on average"


def describe_openings(standings: Standings) -> list[dict[str, Any]]:
    return [
        {
            "name": opening.name,
            "fen": opening.fen,
            "moves": list(opening.moves),
            "games": tally.winners.total(),
            "white_wins": tally.winners[Color.WHITE],
            "black_wins": tally.winners[Color.BLACK],
            **dict(zip(("losses", "draws", "wins"), tally.first_engine, strict=True)),
        }
        for opening, tally in standings.by_opening.items()
    ]


def describe_tally(tally: Tally) -> dict[str, Any]:
    figures = estimate(tally.counts, tally.games)._asdict() if any(tally.games) else dict.fromkeys(Estimate._fields)
    return figures | _describe_games(tally) | {"pentanomial": list(tally.pairs)}


def describe_sprt(sprt: Sprt, llr: float) -> dict[str, Any]:
    lower, upper = sprt.bounds
    return asdict(sprt) | {"llr": llr, "lower": lower, "upper": upper, "result": sprt.verdict(llr)}


def _ratio(amount: float, whole: float) -> float | None:
    return amount / whole if whole else None


def _describe_games(tally: Tally) -> dict[str, Any]:
    losses, draws, wins = tally.games
    games = sum(tally.games)
    return {"games": games, "wins": wins, "draws": draws, "losses": losses, "score": _ratio(wins + draws / 2, games)}


def _describe_effort(effort: Effort) -> dict[str, Any]:
    return {
        "moves": effort.moves,
        "mean_seconds": _ratio(effort.time / 1e6, effort.moves),
        "max_seconds": effort.longest / 1e6,
        "mean_depth": _ratio(effort.depth, effort.depth_moves),
        "nps": _ratio(effort.nodes, effort.node_time / 1e6),
    }


def _ratings(standings: Standings, names: list[str]) -> list[Entry]:
    """Empty until every pairing has played, since the engines may not all be linked before."""
    results = {(names[first], names[second]): tally.games for (first, second), tally in standings.pairings.items()}
    return rating_list(results) if all(map(any, results.values())) else []
