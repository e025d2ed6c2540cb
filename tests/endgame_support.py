"""Random endings and games between perfect players, for the endgame tests and benchmarks."""

import json
from pathlib import Path

from engine import Board, Color, Engine, Piece
from engine.endgame import Material


def published(name):
    return json.loads((Path(__file__).parent / "endgame/data" / f"{name}.json").read_text(encoding="utf-8"))["rows"]


def random_ending(variant, pieces, rng):
    """Both sides have a piece, and tables of that size hold the position."""
    share_of_kings = 0 if variant.crowning_wins else 0.5
    while True:
        colors = [Color.WHITE, Color.BLACK, *rng.choices(list(Color), k=pieces - 2)]
        squares = rng.sample(range(1, variant.squares + 1), pieces)
        placed = {
            square: Piece(color, rng.random() < share_of_kings or variant.crowns_on(square, color))
            for square, color in zip(squares, colors, strict=True)
        }
        board = Board.from_pieces(variant, rng.choice(list(Color)), placed)
        if not (variant.limits_king_steps and Material(*board.material).can_run_out_of_king_steps):
            return board


def won_endings(database, pieces, total, rng):
    """Wins for the side to move that take more than a shot, and that the draw rules are not known to spoil."""
    while total:
        board = random_ending(database.variant, pieces, rng)
        entry = database.probe(board)
        is_quiet = board.legal_moves and not board.legal_moves[0].is_capture
        if entry.value == "win" and is_quiet and database.is_in_time(board) is not False:
            total -= 1
            yield board


def play_out(board, attacker: Engine, defender: Engine, nodes=None):
    """The outcome, with the attacker to move."""
    board = board.copy()
    players = {board.turn: attacker, board.turn.opponent: defender}
    while not board.is_game_over():
        board.push(players[board.turn].search(board, depth=None if nodes else 4, nodes=nodes).move)
    return board.outcome()


def false_claims(database, searches, rng):
    """How many searches without tables, stopped at random node counts, claimed a proof, and those that were wrong."""
    player, proofs, false = Engine(database.variant, hash_mb=1, endgame_pieces=0), 0, []
    for _ in range(searches):
        board, nodes = (
            random_ending(database.variant, rng.randint(3, min(database.pieces, 4)), rng),
            10 ** rng.uniform(1, 4.3),
        )
        player.new_game()
        result = player.search(board, nodes=round(nodes))
        if result.move and result.score.is_proven:
            proofs += 1
            entry, claim = database.probe(board), result.score.win_in
            board.push(result.move)
            holds = claim < 0 or database.probe(board).value == "loss"
            board.pop()
            if entry.value != ("win" if claim > 0 else "loss") or abs(claim) < entry.plies or not holds:
                false.append((board.fen(), round(nodes), claim))
    return proofs, false


def random_boards(variant, material, rng, total=1):
    kinds = [Piece(color, king) for color in Color for king in (False, True)]
    pieces = [piece for piece, number in zip(kinds, material, strict=True) for _ in range(number)]
    while total:
        placed = dict(zip(rng.sample(range(1, variant.squares + 1), len(pieces)), pieces, strict=True))
        if all(piece.king or not variant.crowns_on(square, piece.color) for square, piece in placed.items()):
            total -= 1
            yield Board.from_pieces(variant, rng.choice(list(Color)), placed)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.egdb")}


def flip(data, at):
    return data[:at] + bytes([data[at] ^ 0x10]) + data[at + 1 :]
