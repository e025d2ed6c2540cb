import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from engine._support.text import aligned, printable
from engine._support.threads import all_threads
from engine.board import Board
from engine.cli.shared.common import json_option, print_json, progress_bar, resumable, threads_option, variant_option
from engine.endgame import Database, Entry, Material, Tally, Value
from engine.endgame._probe import MAX_PIECES
from engine.endgame.builder import Progress
from engine.endgame.files import build_command
from engine.variants import Variant

_PIECES = click.IntRange(2, MAX_PIECES)


@click.group(no_args_is_help=True)
def command() -> None:
    """Build, ask and check the endgame databases."""


def _size(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"


def _duration(seconds: float) -> str:
    return (
        f"{seconds / 3600:.1f} h"
        if seconds >= 7200
        else f"{seconds / 60:.0f} min"
        if seconds >= 120
        else f"{seconds:.1f} s"
    )


@contextmanager
def _showing_progress() -> Iterator[Progress]:
    with progress_bar() as bar:
        task = bar.add_task("", total=100)
        yield lambda material, done, total: bar.update(task, completed=100 * done / total, description=str(material))


@command.command()
@click.option("--pieces", type=_PIECES, required=True, help="The most pieces on the board.")
@variant_option()
@threads_option(all_threads())
@click.option("--dry-run", is_flag=True, help="Give the estimate and build nothing.")
@json_option
def build(pieces: int, variant: Variant, threads: int, dry_run: bool, as_json: bool) -> None:
    """Build the tables that are missing or damaged."""
    started, database = time.perf_counter(), Database(variant)
    plan = database.plan(pieces, threads)
    needs = plan.estimate()
    if needs.tables and (not as_json or sys.stderr.isatty()):
        click.echo(
            f"{needs.tables} tables to build: about {_duration(needs.seconds)}, "
            f"{_size(needs.memory_bytes)} of memory and {_size(needs.disk_bytes)} of disk",
            err=as_json,
        )
    if not dry_run:
        with resumable(), _showing_progress() as progress:
            plan.build(progress)
    seconds, size = time.perf_counter() - started, sum(map(database.disk_bytes, range(MAX_PIECES + 1)))
    if as_json:
        report = {"variant": variant.name, "pieces": database.pieces, "folder": str(database.folder), "bytes": size}
        print_json(report | {"built": 0 if dry_run else needs.tables, "seconds": seconds, "estimate": needs._asdict()})
    elif not (dry_run and needs.tables):
        done = f"built in {_duration(seconds)}" if needs.tables else "nothing to build"
        click.echo(f"{done}: up to {database.pieces} pieces, {_size(size)} in {printable(str(database.folder))}")


def _entry(database: Database, board: Board) -> Entry:
    entry, pieces = database.probe(board), sum(board.material)
    if entry:
        return entry
    for fault in database.faults:
        raise fault
    if pieces > MAX_PIECES:
        raise ValueError(f"the position has {pieces} pieces, and a database has at most {MAX_PIECES}")
    if board.variant.limits_king_steps and Material(*board.material).can_run_out_of_king_steps:
        raise ValueError(f"{board.variant.title} has tables only where each side has kings alone or a single man")
    raise ValueError(f"no table holds the position: run {build_command(board.variant, pieces)}")


@command.command()
@click.option("--fen", required=True)
@variant_option()
@json_option
def probe(fen: str, variant: Variant, as_json: bool) -> None:
    """Give a position's value for the side to move, and the best line."""
    board, database = Board(variant, fen), Database(variant)
    entry = _entry(database, board)
    line = [str(move) for move in database.best_line(board)]
    in_time = None if entry.value is Value.DRAW else database.is_in_time(board)
    if as_json:
        print_json({"variant": variant.name, "fen": board.fen(), **entry._asdict(), "in_time": in_time, "line": line})
    else:
        goal = "the end" if entry.to_end else "the next capture or advance of a man"
        distance = "" if entry.plies is None else f", {entry.plies} {'ply' if entry.plies == 1 else 'plies'} to {goal}"
        click.echo(f"{entry.value} for {board.turn}{distance}")
        if in_time is False:
            click.echo("against the best defence a move-count rule draws the game first")
        if line:
            click.echo(" ".join(line))
    _warn(database)


def _warn(database: Database) -> None:
    for fault in database.faults:
        click.echo(f"crownhead: {printable(str(fault))}", err=True)


def _counts(tally: Tally) -> dict[str, object]:
    return dict(zip(("win", "draw", "loss", "longest", "longest_fen"), tally, strict=True))


@command.command()
@variant_option()
@click.option("--tables", "by_table", is_flag=True, help="A row for each balance of material.")
@json_option
def stats(variant: Variant, by_table: bool, as_json: bool) -> int:
    """Count the wins, draws and losses, with White to move."""
    database = Database(variant)
    tallies: dict[Material, Tally] = database.tallies()
    totals = {
        pieces: Tally.total([tally for material, tally in tallies.items() if material.pieces == pieces])
        for pieces in sorted({material.pieces for material in tallies})
    }
    if as_json:
        print_json(
            {
                "variant": variant.name,
                "pieces": database.pieces,
                "folder": str(database.folder),
                "totals": [
                    {"pieces": n, **_counts(tally), "bytes": database.disk_bytes(n)} for n, tally in totals.items()
                ],
                "slices": [material._asdict() | _counts(tally) for material, tally in tallies.items()],
                "faults": list(map(str, database.faults)),
            }
        )
    elif by_table and tallies:
        _print_table("material", {str(material): tally for material, tally in tallies.items()})
    elif tallies:
        _print_table("pieces", {f"{n} ({_size(database.disk_bytes(n))})": tally for n, tally in totals.items()})
    else:
        click.echo(f"no tables in {printable(str(database.folder))}: run {build_command(variant)}")
    _warn(database)
    return int(bool(database.faults))


def _print_table(heading: str, rows: dict[str, Tally]) -> None:
    table: list[tuple[str, ...]] = [(heading, "wins", "draws", "losses", "longest", "")]
    table += [(name, *(f"{number:,}" for number in tally[:4]), tally.longest_fen or "") for name, tally in rows.items()]
    click.echo("\n".join(aligned(table)))


@command.command()
@click.option("--pieces", type=_PIECES, default=MAX_PIECES, help="Leave out the tables with more pieces.")
@variant_option()
@threads_option(all_threads())
@json_option
def verify(pieces: int, variant: Variant, threads: int, as_json: bool) -> None:
    """Confirm every checksum, and every value and distance by the moves of its position."""
    started, database = time.perf_counter(), Database(variant)
    with _showing_progress() as progress:
        positions = database.verify(pieces, threads, progress)
    if not positions:
        raise ValueError(f"there are no tables in {database.folder}: run {build_command(variant)}")
    seconds = time.perf_counter() - started
    if as_json:
        print_json({"variant": variant.name, "positions": positions, "seconds": seconds})
    else:
        click.echo(f"all {positions:,} positions agree with their successors ({_duration(seconds)})")
