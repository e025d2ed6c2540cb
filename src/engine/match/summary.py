"""A match's report as text."""

from collections.abc import Mapping, Sequence
from typing import Any

from engine._support.text import aligned, printable, shown
from engine.variants import get_variant

Report = Mapping[str, Any]
_PERFECT = "One side won every game. Elo is given as if one more had been drawn, and its error is a rough guess."
_ALIKE = "The results are too few or too alike to show their spread, so the error is a rough guess."
_VERDICTS = {
    "H0": "H0 accepted (the lower bound fits better)",
    "H1": "H1 accepted (the upper bound fits better)",
    None: "undecided",
}


def score_line(results: Report) -> str:
    line = f"W/D/L {results['wins']}/{results['draws']}/{results['losses']}"
    return line if results["elo"] is None else f"{line}  Elo {results['elo']:+.1f} +/- {results['elo_error']:.1f}"


def summarise(report: Report) -> str:
    engines = report["engines"]
    who = " vs ".join(engine["name"] for engine in engines) if len(engines) == 2 else f"{len(engines)} engines"
    games = f"{report['games']} game{'s' * (report['games'] != 1)}"
    lines = [f"{who}: {games} of {get_variant(report['variant']).title}"]
    if report["games"]:
        lines += duel_lines(report) if len(engines) == 2 else ["", *_cross_table(report), *report["notes"], ""]
        lines += [f"Endings: {_counted(report['terminations'])}", "", *_effort_table(engines)]
    if report.get("by_opening"):
        lines += ["", *_opening_table(report["by_opening"], engines[0]["name"])]
    lines += [f"Warning: {warning}" for warning in report["warnings"]]
    return "\n".join(map(printable, lines))


def duel_lines(report: Report) -> list[str]:
    lines = [
        f"{score_line(report)} (95%: {report['elo_low']:+.1f} to {report['elo_high']:+.1f})",
        f"Score {report['score']:.1%}  nElo {report['nelo']:+.1f} +/- {report['nelo_error']:.1f}"
        f"  LOS {report['los']:.1%}" + f"  Pairs {report['pentanomial']}" * any(report["pentanomial"]),
    ]
    if report["smoothed"]:
        lines.append(_PERFECT if report["score"] in (0, 1) else _ALIKE)
    if sprt := report["sprt"]:
        lines.append(
            f"SPRT [{sprt['elo0']:g}, {sprt['elo1']:g}] {sprt['model']}:"
            f" LLR {sprt['llr']:.2f} ({sprt['lower']:.2f}, {sprt['upper']:.2f}), {_VERDICTS[sprt['result']]}"
        )
    return lines


def _cross_table(report: Report) -> list[str]:
    cells = {}
    for pairing in report["pairings"]:
        cells[pairing["engine"], pairing["opponent"]] = "{wins}/{draws}/{losses}".format(**pairing)
        cells[pairing["opponent"], pairing["engine"]] = "{losses}/{draws}/{wins}".format(**pairing)
    ranked = sorted(report["engines"], key=lambda engine: -(engine["score"] or 0))
    if all(engine["group"] == 1 for engine in ranked):
        ranked.sort(key=lambda engine: -engine["rating"])
    rows = [["Engine", "Elo", "+/-", "Games", "Score", *(f"W/D/L v {rank + 1}" for rank in range(len(ranked)))]]
    for rank, engine in enumerate(ranked, 1):
        rating = [shown(engine["rating"], "+.0f"), shown(engine["rating_error"], ".0f")]
        results = [cells.get((engine["name"], other["name"]), "-") for other in ranked]
        rows.append(
            [f"{rank} {engine['name']}", *rating, str(engine["games"]), shown(engine["score"], ".1%"), *results]
        )
    return aligned(rows)


def _effort_table(engines: Sequence[Report]) -> list[str]:
    rows = [["Engine", "Limits", "ms/move", "Max ms", "Depth", "Mnodes/s", "Forfeits"]]
    for engine in engines:
        times = [shown(engine[key], ".2f", 1e3) for key in ("mean_seconds", "max_seconds")]
        search = [shown(engine["mean_depth"], ".1f"), shown(engine["nps"], ".2f", 1e-6)]
        rows.append([engine["name"], engine["limits"], *times, *search, _counted(engine["forfeits"]) or "0"])
    return aligned(rows)


def _counted(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{reason} {count}" for reason, count in counts.items())


def _opening_table(openings: Sequence[Report], first_engine: str) -> list[str]:
    rows = [["Opening", "Games", "White wins", "Black wins", f"W/D/L of {first_engine}"]]
    for each in openings:
        counts = (str(each[key]) for key in ("games", "white_wins", "black_wins"))
        rows.append([each["name"], *counts, "{wins}/{draws}/{losses}".format(**each)])
    return aligned(rows)
