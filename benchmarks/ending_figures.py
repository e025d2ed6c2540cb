"""Measures an engine without databases against yours: how it judges random endings, and how many wins it converts."""

import random
import sys
from itertools import count, islice
from pathlib import Path

import click

from engine import Engine
from engine.endgame import Database

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from endgame_support import play_out, random_ending

WON = 0.75  # the expected result from which a score counts as a win
LONG = 21  # plies of the databases' line


def is_open(board):
    """No capture is pending, and the sides differ by at most one piece."""
    moves, material = board.legal_moves, board.material
    return moves and not moves[0].is_capture and abs(sum(material[:2]) - sum(material[2:])) <= 1


def is_long_win(database, board):
    return (
        database.probe(board).value == "win" and len(database.best_line(board)) >= LONG and database.is_in_time(board)
    )


def is_judged_rightly(player, database, board, nodes):
    player.new_game()
    expected = player.search(board, nodes=nodes).score.expected
    return database.probe(board).value == ("win" if expected >= WON else "loss" if expected <= 1 - WON else "draw")


@click.command(help=__doc__)
@click.argument("variant")
@click.argument("pieces", type=int)
@click.option("--weights", default="")
@click.option("--nodes", default=50_000)
@click.option("--positions", default=1000)
@click.option("--games", default=100)
def main(variant, pieces, weights, nodes, positions, games):
    database, rng = Database(variant), random.Random(1)
    if database.pieces < pieces:
        raise click.UsageError(f"first run crownhead endgame build --variant {variant} --pieces {pieces}")
    player, perfect = Engine(variant, hash_mb=4, endgame_pieces=0, weights=weights), Engine(variant, hash_mb=1)
    boards = filter(is_open, (random_ending(database.variant, pieces, rng) for _ in count()))
    right = sum(is_judged_rightly(player, database, board, nodes) for board in islice(boards, positions))
    click.echo(f"judged rightly: {right} of {positions}")
    wins = (board for board in boards if is_long_win(database, board))
    converted = sum(play_out(board, player, perfect, nodes).winner is board.turn for board in islice(wins, games))
    click.echo(f"converted: {converted} of {games}")


if __name__ == "__main__":
    main()
