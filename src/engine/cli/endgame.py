import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from engine._support.text import aligned, printable, rough_duration, rough_size
from engine._support.threads import all_threads
from engine.board import Board
from engine.cli.shared.common import (
    json_option,
    print_json,
    progress_bar,
    progress_task,
    resumable,
    threads_option,
    variant_option,
)
from engine.cli.shared.numbers import Whole
from engine.cli.shared.positions import given_board
from engine.endgame import Database, Entry, Material, Tally, Value
from engine.endgame._probe import MAX_PIECES
from engine.endgame.building.builder import Progress
from engine.endgame.suggestions import build_command, how_to_settle
from engine.variants import Variant

_PIECES = Whole(2, MAX_PIECES)
_TRUST = 0.05  # in an estimate: as much as in the speed over this share of the work
_memory_option = click.option(
    "--memory",
    type=Whole(1),
    metavar="MB",
    help="The most memory to use.  [default: 4000 or more, but at most half of the machine's]",
)


@click.group(no_args_is_help=True)
def command() -> None:
    """Build, look up and check endgame tables."""


@contextmanager
def _showing_progress(threads: int) -> Iterator[Progress]:
    """The time left is the estimate at first, and comes to follow the speed that this machine has shown."""
    started = time.monotonic()
    with progress_bar(time_left=False) as bar:
        show = progress_task(bar, "%", 100)

        def report(material: Material, done: int, total: int) -> None:
            due, left = (nanoseconds / 1e9 / threads for nanoseconds in (done, total - done))
            slowness = (time.monotonic() - started + left * _TRUST) / (due + left * _TRUST)
            show(100 * done // total, f"{material}, about {rough_duration(left * slowness)} left")

        yield report


@command.command()
@click.option("--pieces", type=_PIECES, help="The most pieces on the board.")
@click.option("--per-side", type=Whole(1, MAX_PIECES), help="The most pieces of one side.")
@click.option("--for", "fen", metavar="FEN", help="Instead, only the tables that this position needs.")
@variant_option(default=None)
@threads_option(all_threads())
@_memory_option
@click.option("--cluster", metavar="ADDRESS", help="Build on this Dask scheduler's workers, which share the folder.")
@click.option("--dry-run", is_flag=True, help="Give the estimate and build nothing.")
@json_option
def build(
    pieces: int | None,
    per_side: int | None,
    fen: str | None,
    variant: Variant | None,
    threads: int,
    memory: int | None,
    cluster: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Build the tables that are missing or damaged."""
    if (pieces is None) == (fen is None) or (fen is not None and per_side):
        raise click.UsageError("give either --pieces, with --per-side if you like, or a position with --for")
    board = given_board(variant, fen, None).board
    started, variant, database = time.perf_counter(), board.variant, Database(board.variant)
    plan = database.plan(pieces or board, threads, per_side=per_side, memory_mb=memory, cluster=cluster)
    needs = plan.estimate()
    if needs.tables and (not as_json or sys.stderr.isatty()):
        click.echo(
            f"{needs.tables} tables to build for {variant.title}: about {rough_duration(needs.seconds)}, "
            f"at least {rough_size(needs.memory_bytes)} of memory, and {rough_size(needs.disk_bytes)} of disk",
            err=as_json,
        )
    if not dry_run:
        with resumable(), _showing_progress(threads) as progress:
            plan.build(progress)
    seconds, size = time.perf_counter() - started, sum(map(database.disk_bytes, range(MAX_PIECES + 1)))
    if as_json:
        report = {"variant": variant.name, "pieces": database.pieces, "folder": str(database.folder), "bytes": size}
        print_json(report | {"built": 0 if dry_run else needs.tables, "seconds": seconds, "estimate": needs._asdict()})
    elif not (dry_run and needs.tables):
        done = f"built in {rough_duration(seconds)}" if needs.tables else "nothing to build"
        most = max((material.pieces for material in database.tallies()), default=0)
        whole, partly = f"all tables of up to {database.pieces} pieces", f"some tables of up to {most} pieces"
        reach = " and ".join([whole] * bool(database.pieces) + [partly] * (most > database.pieces))
        click.echo(f"{done}: you have {reach}, {rough_size(size)} in {printable(str(database.folder))}")


def _entry(database: Database, board: Board) -> Entry:
    if entry := database.probe(board):
        return entry
    for fault in database.faults:
        raise fault
    try:
        advice = how_to_settle(database, board)
    except ValueError as error:
        advice = str(error)
    raise ValueError(f"no tables hold this position of {board.variant.title}: {advice}")


@command.command()
@click.option("--fen", metavar="FEN", required=True, help="The position, such as W:WK19,K23:B12,K28.")
@variant_option(default=None)
@json_option
def probe(fen: str, variant: Variant | None, as_json: bool) -> None:
    """Give a position's value for the side to move, and the best line."""
    board, inferred, _ = given_board(variant, fen, None)
    variant, database = board.variant, Database(board.variant)
    entry = _entry(database, board)
    line = [str(move) for move in database.best_line(board)]
    in_time = None if entry.value is Value.DRAW else database.is_in_time(board)
    if as_json:
        report = {"variant": variant.name, "inferred": inferred, "fen": board.fen()}
        print_json(report | entry._asdict() | {"in_time": in_time, "line": line})
    else:
        goal = "the end" if entry.to_end else "the next capture or advance of a man"
        distance = "" if entry.plies is None else f", {entry.plies} {'ply' if entry.plies == 1 else 'plies'} to {goal}"
        click.echo(f"{entry.value} for {board.turn}{distance}{f' ({variant}, inferred)' * inferred}")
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
        _print_table("pieces", {f"{n} ({rough_size(database.disk_bytes(n))})": tally for n, tally in totals.items()})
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
@_memory_option
@json_option
def verify(pieces: int, variant: Variant, threads: int, memory: int | None, as_json: bool) -> None:
    """Check that every table is whole and every value right. This takes as long as the build."""
    started, database = time.perf_counter(), Database(variant)
    with _showing_progress(threads) as progress:
        positions = database.verify(pieces, threads, progress, memory_mb=memory)
    if not positions:
        raise ValueError(f"there are no tables in {database.folder}: run {build_command(variant)}")
    seconds = time.perf_counter() - started
    if as_json:
        print_json({"variant": variant.name, "positions": positions, "seconds": seconds})
    else:
        click.echo(f"all {positions:,} positions agree with their successors ({rough_duration(seconds)})")
