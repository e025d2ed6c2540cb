import time

import click

from engine.board import Board
from engine.cli.common import json_option, print_json, threads_option, variant_option
from engine.perft import Perft
from engine.variants import Variant


@click.command()
@click.argument("depth", type=int)
@variant_option()
@click.option("--fen", help="Count from this position instead of the start.")
@click.option("--divide", is_flag=True, help="Give the count below each move.")
@click.option("--routes", is_flag=True, help="Count each route of a capture apart.")
@threads_option()
@click.option("--hash", "hash_mb", type=int, default=0, metavar="MB", help="Remember subtrees in a table of this size.")
@json_option
def command(
    depth: int, variant: Variant, fen: str | None, divide: bool, routes: bool, threads: int, hash_mb: int, as_json: bool
) -> None:
    """Count the move sequences of DEPTH plies."""
    board, perft = Board(variant, fen), Perft(routes=routes, threads=threads, hash_mb=hash_mb)
    started = time.perf_counter()
    by_move = {str(move): leaves for move, leaves in perft.divide(board, depth).items()} if divide else {}
    nodes = sum(by_move.values()) if divide else perft.total(board, depth)
    seconds = time.perf_counter() - started
    if as_json:
        report = {"variant": variant.name, "depth": depth, "nodes": nodes, "seconds": seconds}
        print_json(report | {"divide": by_move} if divide else report)
        return
    for move, leaves in by_move.items():
        click.echo(f"{move}: {leaves}")
    click.echo(f"perft {depth}: {nodes} leaves in {seconds:.3f} s ({nodes / max(seconds, 1e-9) / 1e6:.0f} M/s)")
