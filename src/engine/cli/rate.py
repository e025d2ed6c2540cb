import os
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import click

from engine._support.checks import parse_real
from engine._support.outputs import STANDARD_STREAM
from engine._support.text import aligned, counted, shown
from engine.cli.shared.common import json_option, print_json, variant_option
from engine.cli.shared.match_options import parsed_option
from engine.cli.shared.records import GAME_FILE, encoding_option, say
from engine.match.ratings import Entry, Pairings, explain, rating_list
from engine.match.report import describe_sprt, describe_tally
from engine.match.sprt import Sprt
from engine.match.summary import duel_lines
from engine.variants import Variant
from engine.workbench.results import Results

_CROSS_TABLE_PLAYERS = 12


def _anchor(text: str, pairings: Pairings) -> tuple[str, float]:
    """A name may itself hold an equals sign."""
    name, equals, rating = text.rpartition("=")
    if not equals or any(text in pair for pair in pairings):
        return text, 0.0
    return name, parse_real("the anchor's rating", rating)


def _table(entries: Sequence[Entry], pairings: Pairings) -> list[str]:
    def against(entry: Entry, other: Entry) -> str:
        counts = pairings.get((other.name, entry.name)) or pairings.get((entry.name, other.name), ())[::-1]
        return "/".join(map(str, counts)) or "-"

    columns, has_groups = entries[:_CROSS_TABLE_PLAYERS], entries[-1].group > 1
    versus = [f"W/D/L v {rank}" for rank in range(1, len(columns) + 1)]
    rows = [["Player", *["Group"] * has_groups, "Elo", "+/-", "Games", "Score", *versus]]
    for rank, entry in enumerate(entries, 1):
        rating = shown(entry.rating, ".0f"), shown(entry.rating_error, ".0f")
        figures = *rating, str(entry.games), f"{(entry.wins + entry.draws / 2) / entry.games:.1%}"
        results = [against(entry, other) for other in columns]
        rows.append([f"{rank} {entry.name}", *[str(entry.group)] * has_groups, *figures, *results])
    return aligned(rows)


def _notes(results: Results) -> Iterator[str]:
    for reason, games in results.skipped.items():
        yield f"Left out {counted(games, 'game')} {reason}."
    for name, games in results.inferred.items():
        yield f"Inferred the variant {name} for {counted(games, 'game')}; --variant names another."
    if results.without_moves and results.with_moves:
        yield f"Counted {counted(results.without_moves, 'game')} with a result and no moves."
    for kind, games in (("errors", results.bad_games), ("warnings", results.doubtful_games)):
        if games:
            yield f"Counted {counted(games, 'game')} with {kind}: see `crownhead pdn check`."


def _duel(results: Results, sprt: Sprt | None) -> dict[str, Any]:
    """What `match` reports of two engines. Nothing if there are more."""
    if (duel := results.duel()) is None:
        if sprt:
            raise ValueError("--sprt compares two players, and these games have more")
        return {}
    (first, second, tally), sprt = duel, sprt or results.sprt or Sprt()
    test = describe_sprt(sprt, sprt.llr(tally.counts if sprt.counts_pairs else tally.games))
    return {"engine": first, "opponent": second, **describe_tally(tally), "sprt": test}


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=GAME_FILE)
@click.option("--anchor", metavar="NAME[=ELO]", help="Give this player this rating, or 0. Otherwise the mean is 0.")
@parsed_option(
    "--sprt",
    Sprt.parse,
    metavar="ELO0,ELO1",
    help="For two players, the sequential test to report, as in `match`.  [default: 0,5]",
)
@variant_option(default=None)
@encoding_option
@json_option
def command(
    files: tuple[str, ...],
    anchor: str | None,
    sprt: Sprt | None,
    variant: Variant | None,
    encoding: str | None,
    as_json: bool,
) -> None:
    """Make a rating list from PDN files, or from reports of `match --json`."""
    results = Results()
    for name in {os.path.realpath(name): name for name in files}.values():
        is_piped = name == STANDARD_STREAM
        with open(sys.stdin.fileno() if is_piped else name, "rb", closefd=not is_piped) as file:
            results.read(file, "standard input" if is_piped else name, variant, encoding)
    pairings, notes = dict(results.pairings), list(_notes(results))
    if not pairings:
        raise ValueError(" ".join(["there is no game to rate.", *notes]))
    duel = _duel(results, sprt)
    entries = rating_list(pairings, _anchor(anchor, pairings) if anchor else None)
    games, notes = sum(map(sum, pairings.values())), explain(entries) + notes
    if as_json:
        cross = [
            {"engine": first, "opponent": second, "wins": wins, "draws": draws, "losses": losses}
            for (first, second), (losses, draws, wins) in pairings.items()
        ]
        report = {"games": games, "inferred": results.inferred, "engines": [each._asdict() for each in entries]}
        print_json(duel | report | {"pairings": cross, "notes": notes})
        return
    statistics = ["", f"The lead of {duel['engine']} over {duel['opponent']}:", *duel_lines(duel)] if duel else []
    for line in (counted(games, "game"), *_table(entries, pairings), *notes, *statistics):
        say(line)
