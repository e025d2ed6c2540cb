"""Measures an engine with your large tables: its speed beside them, its time while they are cold, and its endings."""

import random
import sys
import time
from itertools import count, islice
from pathlib import Path

import click

from engine import Board, Engine
from engine.endgame import Database

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from endgame_support import random_boards

NODES = 2_000_000
MOVETIME = 0.05
LONG = 9  # plies to the next capture or advance


def approaches(variant, pieces, rng):
    """Level positions of quick games, as they come within four pieces of the tables."""
    player = Engine(variant, endgame_pieces=0)
    while True:
        board, wanted = Board(variant), pieces + rng.randint(1, 4)
        while not board.is_game_over() and (sum(board.material) > wanted or board.legal_moves[0].is_capture):
            result = player.search(board, nodes=3000)
            board.push(rng.choice(board.legal_moves) if board.ply < 4 else result.move)
        if not board.is_game_over() and sum(board.material) > pieces and abs(result.score.value) < 150:
            yield board.without_history()


def speed(player, board):
    player.new_game()
    result = player.search(board, nodes=NODES, in_game=True)
    return result.seconds, result.nodes


def lateness(variant, board):
    """Each engine starts with an empty cache, since nothing else holds one of that size."""
    with Engine(variant, endgame_cache_mb=200) as player:
        started = time.perf_counter()
        player.search(board, movetime=MOVETIME, in_game=True)
        return time.perf_counter() - started - MOVETIME


def endings(database, pieces, rng):
    """Quiet ones, with sides within two pieces of each other."""
    materials = [each for each in database.tallies() if each.pieces == pieces and abs(2 * sum(each[:2]) - pieces) <= 2]
    boards = (board for _ in count() for board in random_boards(database.variant, rng.choice(materials), rng))
    return (board for board in boards if board.legal_moves and not board.legal_moves[0].is_capture)


def winner(player, board):
    board = board.copy()
    while not board.is_game_over():
        board.push(player.search(board, movetime=MOVETIME, in_game=True).move)
    return board.outcome().winner


@click.command(help=__doc__)
@click.argument("variant")
@click.argument("pieces", type=int)
@click.option("--games", default=100, help="Of long wins, and as many of draws.")
def main(variant, pieces, games):
    database, rng = Database(variant), random.Random(1)
    equipped, bare = Engine(variant), Engine(variant, endgame_pieces=0)
    boards, sums = list(islice(approaches(variant, pieces, rng), 20)), {equipped: [0, 0], bare: [0, 0]}
    for board in boards:
        speed(equipped, board)
        for player, (seconds, nodes) in sums.items():
            sums[player] = [sum(pair) for pair in zip((seconds, nodes), speed(player, board), strict=True)]
    with_tables, without = (nodes / seconds for seconds, nodes in sums.values())
    print(f"warm: {with_tables:,.0f} nodes/s, {with_tables / without:.0%} of the speed without tables")
    late = max(lateness(variant, board) for board in [*boards, *islice(endings(database, pieces, rng), 20)])
    print(f"cold: at most {1000 * late:.1f} ms after {1000 * MOVETIME:.0f} ms")
    sample = ((board, database.probe(board)) for board in endings(database, pieces, rng))
    wins = islice((board for board, entry in sample if entry.value == "win" and entry.plies >= LONG), games)
    missed = [board for board in wins if winner(equipped, board) is not board.turn]
    print(f"won {games - len(missed)} of {games} long wins", *(f"{b.fen()} {database.is_in_time(b)}" for b in missed))
    draws = islice((board for board, entry in sample if entry.value == "draw"), games)
    print(f"drew {sum(winner(equipped, board) is None for board in draws)} of {games} draws")


if __name__ == "__main__":
    main()
