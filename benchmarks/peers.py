"""Measures Crownhead and other programs in turn, on one core, and prints the table of ratios.

Each option takes a name, a variant and a command line, and may be repeated:

  --perft   the command gets the depth as its last argument, and prints the count of leaves from the start
  --games   the command gets a number of random games to play, and prints `games N plies P seconds S`
  --search  the command is a Hub 2 engine, which searches the positions of `crownhead bench`
"""

import random
import shlex
import subprocess
import time

import click

import engine
from engine.protocols import EngineSpec, Limits, open_player
from engine.workbench import bench_positions

PERFT_DEPTHS = {32: 12, 50: 10, 64: 9}  # by the number of squares
GAMES = 10_000
MOVETIME = 0.3


def run(command, argument):
    return subprocess.run([*shlex.split(command), str(argument)], capture_output=True, text=True, check=True).stdout


def timed(work, *arguments):
    started = time.perf_counter()
    return work(*arguments), time.perf_counter() - started


def perft(variant, command):
    depth = PERFT_DEPTHS[variant.squares]
    if command is None:
        leaves, seconds = timed(engine.Board(variant).perft, depth)
        return leaves / seconds
    start_up = timed(run, command, 1)[1]
    output, seconds = timed(run, command, depth)
    return int(output) / (seconds - start_up)


def random_games(variant):
    for _ in range(GAMES):
        board = engine.Board(variant)
        while not board.is_game_over():
            board.push(random.choice(board.legal_moves))


def games(variant, command):
    return GAMES / (timed(random_games, variant)[1] if command is None else float(run(command, GAMES).split()[-1]))


def search(variant, command):
    spec = EngineSpec.parse("name=ours" if command is None else f"cmd={shlex.quote(command)} proto=hub")
    with open_player(spec, variant) as player:
        player.new_game()
        played = [player.play(board, Limits(movetime=MOVETIME)) for _, board in bench_positions(variant)]
    counted = [move for move in played if move.nodes]
    return sum(move.nodes for move in counted) / sum(move.seconds for move in counted)


WORK = {"perft": (perft, "leaves/s"), "search": (search, "nodes/s"), "games": (games, "games/s")}


@click.command(help=__doc__)
@click.option("--perft", nargs=3, multiple=True)
@click.option("--search", nargs=3, multiple=True)
@click.option("--games", nargs=3, multiple=True)
@click.option("--rounds", default=3, help="The best of so many alternating runs counts.")
def main(rounds, **peers):
    click.echo("| Work | Variant | Peer | Crownhead | Peer | Ratio |\n|---|---|---|---|---|---|")
    for work, (rate, unit) in WORK.items():
        for name, variant_name, command in peers[work]:
            variant = engine.get_variant(variant_name)
            pairs = [(rate(variant, None), rate(variant, command)) for _ in range(rounds)]
            ours, theirs = map(max, zip(*pairs, strict=True))
            click.echo(f"| {work}, {unit} | {variant} | {name} | {ours:,.0f} | {theirs:,.0f} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main()
