import time
from pathlib import Path

import click

from engine.board import Board
from engine.book import MAX_POSITIONS, find_book, own_book_path
from engine.cli.common import json_option, print_json, progress_bar, resumable, threads_option, variant_option
from engine.jobs import usable_cores
from engine.learn.book import BookBuilder
from engine.text import printable
from engine.variants import Variant


@click.command()
@variant_option()
@click.option(
    "--file",
    "path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The book, if not the one in the data folder.",
)
@click.option(
    "--positions", type=click.IntRange(1, MAX_POSITIONS), default=1000, show_default=True, help="Size to grow to."
)
@click.option(
    "--nodes", type=click.IntRange(1, 10**12), default=500_000, show_default=True, help="To search for each move."
)
@threads_option(usable_cores())
@click.option("--fresh", is_flag=True, help="Start again instead of adding to the book that is there.")
@click.option("--show", is_flag=True, help="Build nothing, and list the book's moves.")
@click.option("--fen", help="Show this position instead of the start.")
@json_option
def command(
    variant: Variant,
    path: Path | None,
    positions: int,
    nodes: int,
    threads: int,
    fresh: bool,
    show: bool,
    fen: str | None,
    as_json: bool,
) -> None:
    """Build an opening book with Crownhead's own search, or go on building one."""
    if show or fen is not None:
        _show(Board(variant, fen), path, as_json)
        return
    path = path or own_book_path(variant)
    builder, started = BookBuilder(variant, path, fresh=fresh), time.perf_counter()
    before = len(builder)
    with resumable(" without --fresh" * fresh), progress_bar() as bar:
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


def _show(board: Board, path: Path | None, as_json: bool) -> None:
    book = find_book(board.variant, path or "")
    if book is None:
        raise ValueError(
            f"there is no book for {board.variant}: build one with crownhead book --variant {board.variant}"
        )
    scores = book.scores(board)
    if as_json:
        moves = [{"move": str(move), "score": score.value} for move, score in scores.items()]
        print_json({"variant": board.variant.name, "fen": board.fen(), "positions": len(book.records), "moves": moves})
        return
    for move, score in scores.items():
        click.echo(f"{move!s:12} {score}")
    if not scores:
        click.echo("the position is not in the book")
