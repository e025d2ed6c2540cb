"""Variants, games and search results as the page draws them."""

from collections.abc import Iterable, Iterator

from engine._board import Move
from engine.board import Board
from engine.casual import describe_outcome, rules_card
from engine.pieces import Color
from engine.results import Line, Score, SearchResult
from engine.variants import Variant
from engine.web.hops import Json, describe_move

_SHOWN_PLIES = 12


def color_name(color: Color) -> str:
    return color.name.lower()


def describe_variant(variant: Variant) -> Json:
    places = ((square, *variant.coordinates(square)) for square in range(1, variant.squares + 1))
    openers = Board(variant).legal_moves
    return {
        "name": variant.name,
        "title": variant.title,
        "size": variant.size,
        "first": color_name(variant.first_mover),
        "squares": [{"name": variant.square_names[at], "file": file, "rank": rank} for at, file, rank in places],
        "rules": rules_card(variant),
        "example": str(openers[len(openers) // 2]),
    }


def _describe_position(board: Board) -> Json:
    pieces, moves, outcome = board.pieces(), board.legal_moves, board.outcome()
    return {
        "fen": board.fen(),
        "turn": color_name(board.turn),
        "pieces": "".join(pieces[at].symbol if at in pieces else "." for at in range(1, board.variant.squares + 1)),
        "movable": sorted({move.origin for move in moves}),
        "forced": bool(moves) and moves[0].is_capture,
        "outcome": outcome
        and {"winner": outcome.winner and color_name(outcome.winner), "text": describe_outcome(outcome)},
    }


def _walk(board: Board, moves: Iterable[Move]) -> Iterator[tuple[Board, Move]]:
    """Each move with the position before it. The board ends after the last."""
    for move in moves:
        yield board, move
        board.push(move)


def describe_game(board: Board) -> Json:
    """Every position, and the moves between them."""
    replay, positions, moves, number = board.root(), [], [], 1
    for before, move in _walk(replay, board.move_stack):
        second = before.turn is not board.variant.first_mover
        positions.append(_describe_position(before))
        moves.append(describe_move(move) | {"text": before.short_text(move), "number": number, "second": second})
        number += second
    return {"positions": [*positions, _describe_position(replay)], "moves": moves}


def _score_text(for_white: Score) -> str:
    if not for_white.is_proven:
        return str(for_white)
    side = "W" if for_white.value > 0 else "B"
    return f"{side} wins" if for_white.win_in is None else f"{side} in {(abs(for_white.win_in) + 1) // 2}"


def _describe_line(board: Board, line: Line) -> Json:
    for_white = line.score if board.turn is Color.WHITE else -line.score
    text = " ".join(before.short_text(move) for before, move in _walk(board.copy(), line.pv[:_SHOWN_PLIES]))
    return describe_move(line.move) | {"text": text, "score": _score_text(for_white), "share": for_white.expected}


def describe_analysis(board: Board, result: SearchResult) -> Json:
    """Scores are White's, whoever is to move."""
    return {"depth": result.depth, "lines": [_describe_line(board, line) for line in result.lines]}
