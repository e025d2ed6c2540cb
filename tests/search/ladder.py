"""Games between levels, and against two stand-ins for people who have just learnt the rules."""

import random
from collections import Counter

import engine

OPENING_PLIES = 2


def random_move(board, rng):
    return rng.choice(board.legal_moves)


def novice_move(board, rng):
    """Looks only at the next capture by each side, likes a king, and otherwise has no idea."""

    def gain(move):
        board.push(move)
        lost = max((len(reply.captured) for reply in board.legal_moves), default=0)
        board.pop()
        return len(move.captured) + move.crowns / 2 - lost + rng.random() / 4

    return max(board.legal_moves, key=gain)


def mover(name, variant, seed, nodes):
    """A function from a board to the move of a level, of `random` or of `novice`."""
    if name not in engine.LEVELS:
        rng = random.Random(seed)
        return lambda board: {"random": random_move, "novice": novice_move}[name](board, rng)
    player = engine.Engine(variant, hash_mb=16, level=name, seed=seed)
    return lambda board: player.search(board, nodes=nodes).move


def match(variant, first, second, games, nodes):
    """The first player's wins, draws and losses. Each random opening is played with both colours."""
    movers, results = [mover(name, variant, seed, nodes) for seed, name in enumerate((first, second), 1)], Counter()
    for game in range(games):
        board, rng, color = engine.Board(variant), random.Random(game // 2), engine.Color(game % 2)
        for _ in range(OPENING_PLIES):
            board.push(random_move(board, rng))
        while not board.is_game_over():
            board.push(movers[board.turn is not color](board))
        results[None if board.outcome().winner is None else board.outcome().winner is color] += 1
    return results[True], results[None], results[False]
