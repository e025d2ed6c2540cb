from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import click

from engine._support.outputs import STANDARD_STREAM, check_outputs
from engine._support.text import aligned, counted
from engine.board import Board
from engine.cli.shared.collections import COLLECTION, opened
from engine.cli.shared.common import json_option, overwrite_option, print_json, variant_option
from engine.cli.shared.numbers import Whole
from engine.cli.shared.positions import given_board, moves_option
from engine.cli.shared.records import OUTPUT_FILE, encoding_option, say, writing
from engine.library import Entry, Findings, MoveTally, Side
from engine.library.findings import Query, Selection
from engine.library.index import game_files
from engine.pdn.writer import move_text
from engine.pieces import Color
from engine.variants import Variant, get_variant


class _Reading(NamedTuple):
    """Of a search, in one variant."""

    selection: Selection
    board: Board
    found: Findings


def _queries(
    named: Variant | None,
    present: Counter[Variant],
    fen: str | None,
    moves: str | None,
    pattern: str | None,
    query: Query,
) -> Iterator[tuple[Query, Board]]:
    """With the board whose moves to show: for each variant of the games that the text fits, or else as inferred."""

    def read(variant: Variant | None) -> tuple[Query, Board]:
        pieces = None if pattern is None else given_board(variant, pattern, None).board
        board = given_board(pieces.variant if pieces else variant, fen, moves).board
        return query._replace(board=None if fen is moves is None else board, pattern=pieces), board

    families: set[str] = set()
    for variant, _ in () if named else present.most_common():
        with suppress(ValueError):
            if (reading := read(variant))[1].variant.family not in families:
                families.add(reading[1].variant.family)
                yield reading
    if not families:
        yield read(named)


def _entry_text(entry: Entry) -> str:
    """The first mover comes first, as in the result."""
    names = (entry.white or "?", entry.black or "?")
    names = names if get_variant(entry.variant).first_mover is Color.WHITE else names[::-1]
    facts = [f"{' - '.join(names)} {entry.result}".strip(), entry.event, entry.date]
    place = f"{entry.file}, game {entry.number}{entry.move and f', move {entry.move}'}"
    return f"{place}: {', '.join(fact for fact in facts if fact.strip('?.- '))}"


def _score(wins: int, draws: int, losses: int) -> str:
    return f"{(wins + draws / 2) / (wins + draws + losses):.0%}" if wins + draws + losses else "-"


def _side_lines(side: Side, board: Board) -> Iterator[str]:
    results = side.wins, side.draws, side.losses
    tally = ": {:,} won, {:,} drawn, {:,} lost, {}".format(*results, _score(*results)) if any(results) else ""
    undecided = f" ({side.games - sum(results):,} with no result)" * (side.games > sum(results))
    yield from ("", f"As {side.color}, {counted(side.games, 'game')}{undecided}{tally}")
    rows = [["Own move" if side.color is board.turn else "Opponent's move", "Games", "Won", "Drawn", "Lost", "Score"]]
    for each in side.moves:
        results = each.results_of(side.color)
        rows.append(
            [move_text(board, each.move), *(f"{count:,}" for count in (each.games, *results)), _score(*results)]
        )
    yield from aligned(rows) if side.moves else ()


def _lines(found: Findings, board: Board, total: int) -> Iterator[str]:
    yield f"{found.games:,} of {counted(total, 'game')}"
    if found.undated:
        yield f"Left out {counted(found.undated, 'game')} with no date."
    if found.sides and found.games:
        yield from (*(line for side in found.sides for line in _side_lines(side, board)), "")
    elif found.moves:
        rows = [[move_text(board, move), *(f"{count:,}" for count in counts)] for move, *counts in found.moves]
        yield from ("", *aligned([["Move", "Games", "White wins", "Draws", "Black wins"], *rows]), "")
    yield from map(_entry_text, found.entries)
    if 0 < len(found.entries) < found.games:
        yield f"and {found.games - len(found.entries):,} more; --limit shows them"


def _tallies(moves: Sequence[MoveTally]) -> list[dict[str, object]]:
    return [each._asdict() | {"move": str(each.move)} for each in moves]


def _side_json(side: Side) -> dict[str, object]:
    keys = ("wins", "draws", "losses")
    moves = [
        {"move": str(each.move), "games": each.games, **dict(zip(keys, each.results_of(side.color), strict=True))}
        for each in side.moves
    ]
    return side._asdict() | {"color": side.color.name.lower(), "moves": moves}


@click.command()
@click.argument("files", metavar="FILE_OR_FOLDER...", nargs=-1, required=True, type=COLLECTION)
@click.option("--fen", metavar="FEN", help="Only the games that reach this position.")
@moves_option
@click.option("--player", metavar="NAME", help="Only the games of a player whose name holds these words.")
@click.option("--white", metavar="NAME", help="Only the games in which that player had White.")
@click.option("--black", metavar="NAME", help="Only the games in which that player had Black.")
@click.option(
    "--result", metavar="R", help="Only this result: white, black, draw or a score; with --player, win or loss."
)
@click.option("--event", metavar="TEXT", help="Only the games of an event whose name holds these words.")
@click.option("--since", metavar="DATE", help="From this year, month or day on: 2007, 2007-05 or 2007-05-12.")
@click.option("--until", metavar="DATE", help="Up to the end of this year, month or day.")
@click.option("--material", metavar="W:B", help="White's and Black's kings and men at some move, as in 3k1m:2k.")
@click.option("--pattern", metavar="FEN", help="These pieces stand so at some move, whatever else is on the board.")
@variant_option(default=None)
@click.option("--limit", type=Whole(0), default=20, show_default=True, help="How many games to list.")
@click.option("-o", "--output", type=OUTPUT_FILE, help="Copy all the games that match to this file.")
@overwrite_option
@encoding_option
@json_option
def command(
    files: tuple[Path, ...],
    fen: str | None,
    moves: str | None,
    pattern: str | None,
    variant: Variant | None,
    limit: int,
    output: str | None,
    overwrite: bool,
    encoding: str | None,
    as_json: bool,
    **filters: Any,
) -> None:
    """Search collections by position, player or tags, and show what was played next."""
    inputs = [file for path in files for file in game_files(path)]
    check_outputs(inputs, [output, output and STANDARD_STREAM], may_exist=overwrite)
    with opened(files, variant, encoding) as collections:
        variants = sum((each.variants for each in collections), Counter())
        readings = [
            _Reading(selection := Selection(collections, query), board, selection.findings(board, limit))
            for query, board in _queries(variant, variants, fen, moves, pattern, Query(**filters))
        ]
        readings.sort(key=lambda each: (-each.found.games, -sum(move.games for move in each.found.moves)))
        selection, board, found = readings[0]
        if output and not found.games:
            raise ValueError(f"no game matches, so {output} was not written")
        if output:
            with writing(output) as write:
                for text in selection.texts():
                    write(f"{text.strip()}\n\n")
        total, inferred = variants.total(), sum((each.inferred for each in collections), Counter())
    if len(variants) > 1:
        is_about_positions = not fen is moves is pattern is None
        others = [
            f"{counted(each.found.games, 'game')} of {each.board.variant}" for each in readings[1:] if each.found.games
        ]
        also = f" (it also fits {', '.join(others)})" * bool(others and is_about_positions)
        subject = "the position is" if is_about_positions else "the moves are"
        say(f"note: the games are of several variants, and {subject} of {board.variant}{also}", err=True)
    if as_json:
        report = {"games": found.games, "searched": total, "undated": found.undated, "inferred": inferred}
        report |= {"variant": board.variant.name, "fen": board.fen(), "moves": _tallies(found.moves)}
        matches = [entry._asdict() for entry in found.entries]
        print_json(report | {"sides": list(map(_side_json, found.sides)), "matches": matches})
    else:
        for line in _lines(found, board, total):
            say(line)
