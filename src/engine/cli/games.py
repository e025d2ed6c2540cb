from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from engine._support.outputs import STANDARD_STREAM, check_outputs
from engine._support.text import aligned, counted
from engine.board import Board
from engine.cli.shared.collections import COLLECTION, opened
from engine.cli.shared.common import json_option, overwrite_option, print_json, variant_option
from engine.cli.shared.positions import given_board, moves_option
from engine.cli.shared.records import OUTPUT_FILE, encoding_option, say, writing
from engine.library import Collection, Entry, Findings, search
from engine.pdn.writer import move_text
from engine.pieces import Color
from engine.variants import Variant, get_variant


def _board(collections: Sequence[Collection], variant: Variant | None, fen: str | None, moves: str | None) -> Board:
    """In the variant of the first game, if it fits."""
    try:
        return given_board(variant or get_variant(collections[0].entry(1).variant), fen, moves)[0]
    except ValueError:
        if variant:
            raise
        return given_board(None, fen, moves)[0]


def _entry_text(entry: Entry) -> str:
    """The first mover comes first, as in the result."""
    names = (entry.white or "?", entry.black or "?")[
        :: 1 if get_variant(entry.variant).first_mover is Color.WHITE else -1
    ]
    facts = [f"{' - '.join(names)} {entry.result}".strip(), entry.event, entry.date]
    return f"{entry.file}, game {entry.number}: {', '.join(fact for fact in facts if fact.strip('?.- '))}"


def _print(found: Findings, board: Board, total: int) -> None:
    say(f"{found.games:,} of {counted(total, 'game')}")
    if found.moves:
        rows = [[move_text(board, move), *(f"{count:,}" for count in counts)] for move, *counts in found.moves]
        click.echo("\n".join(["", *aligned([["Move", "Games", "White wins", "Draws", "Black wins"], *rows]), ""]))
    for entry in found.entries:
        say(_entry_text(entry))
    if 0 < len(found.entries) < found.games:
        say(f"and {found.games - len(found.entries):,} more; --limit shows them")


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=COLLECTION)
@click.option("--fen", help="Only the games that reach this position.")
@moves_option
@click.option("--player", metavar="NAME", help="Only the games of a player whose name holds these words.")
@variant_option(default=None)
@click.option("--limit", type=click.IntRange(0), default=20, show_default=True, help="Games to list.")
@click.option("-o", "--output", type=OUTPUT_FILE, help="Copy all the games that match to this file.")
@overwrite_option
@encoding_option
@json_option
def command(
    files: tuple[Path, ...],
    fen: str | None,
    moves: str | None,
    player: str | None,
    variant: Variant | None,
    limit: int,
    output: str | None,
    overwrite: bool,
    encoding: str | None,
    as_json: bool,
) -> None:
    """Search collections by position or player, and show what was played next."""
    check_outputs(files, [output, output and STANDARD_STREAM], may_exist=overwrite)
    with opened(files, variant, encoding) as collections:
        board = _board(collections, variant, fen, moves)
        wanted = None if fen is None and moves is None else board
        found = search(collections, wanted, player, limit)._replace(moves=search(collections, board, player, 0).moves)
        if output and not found.games:
            raise ValueError(f"no game matches, so {output} was not written")
        if output:
            with writing(output) as write:
                for each in collections:
                    for number in each.matches(wanted, player)[0]:
                        write(f"{each.text(int(number)).strip()}\n\n")
        total, inferred = sum(map(len, collections)), sum((each.inferred for each in collections), Counter())
    if as_json:
        tallies = [each._asdict() | {"move": str(each.move)} for each in found.moves]
        report = {"games": found.games, "searched": total, "variant": board.variant.name, "fen": board.fen()}
        print_json(
            report | {"inferred": inferred, "moves": tallies, "matches": [entry._asdict() for entry in found.entries]}
        )
    else:
        _print(found, board, total)
