import time

import click

from engine._moves.perft import Perft
from engine._support.text import printable
from engine.board import Board
from engine.cli.shared.common import json_option, print_json, threads_option, variant_option
from engine.cli.shared.numbers import Real
from engine.variants import Variant


def _check(spec: str, perft: Perft, board: Board, depth: int, timeout: float, as_json: bool) -> int:
    from engine.protocols import open_player
    from engine.workbench.perft_comparison import compare

    with open_player(spec, board.variant) as player:
        ours, theirs, difference = compare(player, perft, board, depth, timeout)
    if as_json:
        report = {"variant": board.variant.name, "depth": depth, "nodes": ours, "engine": player.name}
        print_json(
            report
            | {"engine_nodes": theirs, "agrees": not difference, "difference": difference and difference._asdict()}
        )
    elif difference:
        click.echo(printable(f"perft {depth}: {player.name} counts {theirs} leaves, and Crownhead {ours}"))
        click.echo(f"In {difference.fen}{', after ' * bool(difference.line)}{' '.join(difference.line)}:")
        click.echo(printable(difference.fault))
    else:
        click.echo(printable(f"perft {depth}: {player.name} agrees, with {ours} leaves"))
    return int(difference is not None)


@click.command()
@click.argument("depth", type=int)
@variant_option()
@click.option("--fen", metavar="FEN", help="Count from this position instead of the start.")
@click.option("--divide", is_flag=True, help="Give the count below each move.")
@click.option("--routes", is_flag=True, help="Count each route of a capture apart.")
@threads_option()
@click.option("--hash", "hash_mb", type=int, default=0, metavar="MB", help="Remember subtrees in a table of this size.")
@click.option("--engine", metavar="SPEC", help="Check this engine's counts against ours, and find where they differ.")
@click.option(
    "--timeout", type=Real("S", 0.1), default=600, show_default=True, help="Seconds to wait for that engine's count."
)
@json_option
def command(
    depth: int,
    variant: Variant,
    fen: str | None,
    divide: bool,
    routes: bool,
    threads: int,
    hash_mb: int,
    engine: str | None,
    timeout: float,
    as_json: bool,
) -> int:
    """Count the move sequences of DEPTH plies."""
    board, perft = Board(variant, fen), Perft(routes=routes, threads=threads, hash_mb=hash_mb)
    if engine is not None:
        return _check(engine, perft, board, depth, timeout, as_json)
    started = time.perf_counter()
    by_move = {str(move): leaves for move, leaves in perft.divide(board, depth).items()} if divide else {}
    nodes = sum(by_move.values()) if divide else perft.total(board, depth)
    seconds = time.perf_counter() - started
    if as_json:
        report = {"variant": variant.name, "depth": depth, "nodes": nodes, "seconds": seconds}
        print_json(report | {"divide": by_move} if divide else report)
        return 0
    for move, leaves in by_move.items():
        click.echo(f"{move}: {leaves}")
    click.echo(f"perft {depth}: {nodes} leaves in {seconds:.3f} s ({nodes / max(seconds, 1e-9) / 1e6:.0f} M/s)")
    return 0
