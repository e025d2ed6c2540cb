from typing import Any

import click

from engine._alphabeta.worker import MAX_DEPTH, MAX_LINES
from engine.cli.analyse_file import analyse_file
from engine.cli.analyse_position import POSITION_LINES, POSITION_SECONDS, analyse_position
from engine.cli.common import (
    json_option,
    threads_option,
    variant_option,
)
from engine.cli.positions import given_board, moves_option
from engine.cli.records import (
    GAME_FILE,
    OUTPUT_FILE,
    encoding_option,
)
from engine.coach.judge import DEFAULT_MOVETIME
from engine.limits import MAX_HASH_MB, MAX_THREADS


@click.command()
@click.argument("file", required=False, type=GAME_FILE)
@variant_option(default=None)
@click.option("--fen", help="Analyse this position instead of a file; `start` is the first position.")
@moves_option
@click.option(
    "--movetime",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    help=f"For each search. [default: {DEFAULT_MOVETIME} in a game, {POSITION_SECONDS:g} for a position]",
)
@click.option("--depth", type=click.IntRange(1, MAX_DEPTH))
@click.option("--nodes", type=click.IntRange(min=1))
@threads_option()
@click.option("--hash", "hash_mb", type=click.IntRange(1, MAX_HASH_MB), default=64, show_default=True, metavar="MB")
@click.option(
    "--multipv", type=click.IntRange(1, MAX_LINES), help=f"Lines to show for a position. [default: {POSITION_LINES}]"
)
@click.option("--infinite", is_flag=True, help="Analyse the position until Ctrl-C.")
@click.option("-o", "--output", type=OUTPUT_FILE, help="Write the annotated PDN here instead of to standard output.")
@click.option("--html", type=OUTPUT_FILE, help="Write a page with graphs and diagrams.")
@click.option("--game", type=click.IntRange(min=1), metavar="N", help="Analyse only the file's Nth game.")
@click.option("--concurrency", type=click.IntRange(1, MAX_THREADS), help="Games at a time. [default: one a core]")
@click.option(
    "--overwrite", "--fresh", is_flag=True, help="Replace the outputs, even those of an interrupted analysis."
)
@encoding_option
@json_option
def command(file: str | None, fen: str | None, moves: str | None, **options: Any) -> int:
    """Judge every move of the games in FILE, or show the best lines of positions."""
    if (file is None) == (fen is None and moves is None):
        raise click.UsageError("give either a FILE of games or a position with --fen or --moves")
    unused = ("multipv", "infinite") if file else ("output", "html", "game", "concurrency", "overwrite", "encoding")
    for name in unused:
        if options.pop(name):
            raise click.UsageError(f"--{name} is for {'a position, given with --fen' if file else 'a FILE of games'}")
    limits = {name: options.pop(name) for name in ("movetime", "depth", "nodes")}
    if file:
        return analyse_file(file, limits, **options)
    return analyse_position(*given_board(options.pop("variant"), fen, moves), limits, **options)
