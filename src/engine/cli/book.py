import os
import time
from contextlib import suppress
from pathlib import Path

import click

from engine._support.locks import exclusively
from engine._support.outputs import check_outputs
from engine._support.text import printable
from engine._support.threads import all_threads
from engine.board import Board
from engine.cli.shared.common import json_option, print_json, progress_bar, resumable, threads_option, variant_option
from engine.cli.shared.numbers import Whole
from engine.cli.shared.positions import given_board, moves_option
from engine.cli.shared.records import encoding_option
from engine.learn.book import BookBuilder
from engine.match.openings import load_openings
from engine.search.book import MAX_POSITIONS, UNPLAYABLE, Book, check_replaceable, find_book, own_book_path
from engine.variants import DEFAULT_VARIANT, Variant, get_variant


@click.command()
@variant_option(None, "inferred, or american")
@click.option(
    "--file",
    "path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The book, if not the one in the data folder.",
)
@click.option(
    "--positions",
    type=Whole(1, MAX_POSITIONS),
    default=1000,
    show_default=True,
    help="How many positions the book should end up with.",
)
@click.option(
    "--nodes", type=Whole(1, 10**12), default=500_000, show_default=True, help="Nodes to search for each move."
)
@threads_option(all_threads())
@click.option("--openings", multiple=True, metavar="SET|FILE", help="Openings that the book must cover, as in `match`.")
@click.option(
    "--from",
    "sources",
    multiple=True,
    type=click.Path(exists=True),
    help="Take the moves from this file or folder of games instead.",
)
@click.option(
    "--min-games",
    type=Whole(1),
    default=3,
    show_default=True,
    help="With --from: how often a move must have been played.",
)
@click.option(
    "--min-score",
    type=Whole(0, 100),
    default=40,
    show_default=True,
    help="With --from: the percentage that a move must have scored.",
)
@click.option(
    "--max-plies",
    type=Whole(1, 1000),
    default=30,
    show_default=True,
    help="With --from: how many plies of each game to use.",
)
@encoding_option
@click.option("--overwrite", "--fresh", is_flag=True, help="Replace the book that is there, instead of adding to it.")
@click.option("--show", is_flag=True, help="Build nothing, and list the book's moves.")
@click.option("--fen", metavar="FEN", help="Show this position instead of the start.")
@moves_option
@json_option
def command(
    variant: Variant | None,
    path: Path | None,
    positions: int,
    nodes: int,
    threads: int,
    openings: tuple[str, ...],
    sources: tuple[str, ...],
    min_games: int,
    min_score: int,
    max_plies: int,
    encoding: str | None,
    overwrite: bool,
    show: bool,
    fen: str | None,
    moves: str | None,
    as_json: bool,
) -> None:
    """Build an opening book with Crownhead's own search, or from games."""
    if show or fen is not None or moves is not None:
        _show(_board(variant, fen, moves), path, as_json)
        return
    if sources and openings:
        raise click.UsageError("--openings guides a search, and cannot go with --from")
    started, before = time.perf_counter(), 0
    book = _from_games(sources, variant, encoding, (min_games, min_score / 100, max_plies)) if sources else None
    variant = book.variant if book else variant or DEFAULT_VARIANT
    path = path or own_book_path(variant)
    path.parent.mkdir(parents=True, exist_ok=True)
    with exclusively(Path(f"{os.path.realpath(path)}.lock"), f"another run is building {path}"):
        check_outputs([*sources, *openings], [path], may_exist=overwrite or not book)
        if book:
            check_replaceable(path)
            book.write(path)
        else:
            with resumable(" without --overwrite" * overwrite), progress_bar() as bar:
                builder = BookBuilder(variant, path, fresh=overwrite, ballots=_ballots(variant, openings, encoding))
                before = len(builder)
                task = bar.add_task("positions", total=positions, completed=before)
                book = builder.grow(positions, nodes, threads, lambda done: bar.update(task, completed=done))
    total, size, seconds = len(book.records), path.stat().st_size, time.perf_counter() - started
    plies = 1 + max(record.ply for record in book.records.values())
    if as_json:
        report = {"variant": variant.name, "file": str(path), "positions": total, "added": total - before}
        print_json(report | {"plies": plies, "bytes": size, "seconds": seconds})
    else:
        click.echo(f"{printable(str(path))}: {total} positions, up to {plies} plies deep, {size} bytes")
        click.echo(f"added {total - before} in {seconds:.1f} s")
        if path == own_book_path(variant):
            click.echo("The engine takes these positions from here, and all others from any shipped book.")


def _ballots(variant: Variant, sources: tuple[str, ...], encoding: str | None) -> list[Board]:
    openings = load_openings(variant, sources, encoding=encoding) if sources else []
    return [opening.board(variant) for opening in openings]


def _from_games(
    sources: tuple[str, ...], variant: Variant | None, encoding: str | None, filters: tuple[int, float, int]
) -> Book:
    """In the variant of the first game, if none is named."""
    from engine.cli.shared.collections import opened
    from engine.library.book import Filters, book_from

    with opened(map(Path, sources), variant, encoding) as collections:
        return book_from(collections, variant or get_variant(collections[0].entry(1).variant), Filters(*filters))


def _board(variant: Variant | None, fen: str | None, moves: str | None) -> Board:
    """With no variant named it is of the default one if that fits, and otherwise inferred."""
    if variant is None:
        with suppress(ValueError):
            return given_board(DEFAULT_VARIANT, fen, moves).board
    return given_board(variant, fen, moves).board


def _show(board: Board, path: Path | None, as_json: bool) -> None:
    book = find_book(board.variant, path or "")
    if book is None:
        raise ValueError(
            f"there is no book for {board.variant}: build one with crownhead book --variant {board.variant}"
        )
    scores = {move: score for move, score in book.scores(board).items() if score.value > UNPLAYABLE}
    if as_json:
        moves = [{"move": str(move), "score": score.value} for move, score in scores.items()]
        print_json({"variant": board.variant.name, "fen": board.fen(), "positions": len(book.records), "moves": moves})
        return
    for move, score in scores.items():
        click.echo(f"{move!s:12} {score}")
    if not scores:
        click.echo("the position is not in the book")
