"""A game as JSON, or as its positions."""

from collections.abc import Iterator

from engine.board import Board
from engine.pdn.game import Game, Node, Variation
from engine.pdn.writer import move_text

JSON_VERSION = 1


def game_json(game: Game, *, full_captures: bool = False) -> dict[str, object]:
    """The whole tree as plain values. Notes that are empty are left out."""
    board = game.board()
    record = {"version": JSON_VERSION, "variant": game.variant.name, "tags": game.tags, "fen": board.fen()}
    record["first_number"] = game.first_number
    return record | _line(Variation(game.nodes, game.comment), board, full_captures)


def fens(game: Game) -> Iterator[str]:
    """The first position, and the one after each move of the main line."""
    board = game.board()
    yield board.fen()
    for node in game.nodes:
        board = node.play(board)
        yield board.fen()


def _filled(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value}


def _line(line: Variation, start: Board, full_captures: bool) -> dict[str, object]:
    moves, notes = [], []
    with line.played_from(start) as board:
        for node in line.nodes:
            moves.append(move_text(board, node.move, full_captures=full_captures))
            if noted := _notes(node, board, full_captures):
                notes.append({"ply": len(moves)} | noted)
            board = node.play(board)
    return {"moves": moves} | _filled(notes=notes, comment=line.comment, afterword=line.afterword, setup=line.setup)


def _notes(node: Node, board: Board, full_captures: bool) -> dict[str, object]:
    variations = [_line(variation, board, full_captures) for variation in node.variations]
    notes = _filled(mark=node.mark, nags=node.nags, comment=node.comment, variations=variations, setup=node.setup)
    return notes if node.clock is None else notes | {"clock": node.clock}
