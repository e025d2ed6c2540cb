"""Variants, games and search results as the page draws them."""

from collections.abc import Iterable, Iterator

from engine._board import Move
from engine.board import Board
from engine.casual.words import describe_outcome, rules_card
from engine.coach import Answer, Hint, Judgement
from engine.coach.openings import opening_name
from engine.coach.review import SLIP
from engine.pdn import Game
from engine.pdn.game import numbered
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
        "start": _describe_position(Board(variant))["pieces"],
        "rules": rules_card(variant),
        "example": str(openers[len(openers) // 2]),
    }


def _describe_position(board: Board) -> Json:
    pieces, moves, outcome = board.pieces(), board.legal_moves, board.outcome()
    winner = None if outcome is None or outcome.winner is None else color_name(outcome.winner)
    return {
        "fen": board.fen(),
        "turn": color_name(board.turn),
        "pieces": "".join(pieces[at].symbol if at in pieces else "." for at in range(1, board.variant.squares + 1)),
        "movable": sorted({move.origin for move in moves}),
        "forced": bool(moves) and moves[0].is_capture,
        "outcome": outcome and {"winner": winner, "text": describe_outcome(outcome, board.variant)},
    }


def _walk(board: Board, moves: Iterable[Move]) -> Iterator[tuple[Board, Move]]:
    """Each move with the position before it. The board ends after the last."""
    for move in moves:
        yield board, move
        board.push(move)


def describe_game(game: Game) -> Json:
    """Every position, and the moves between them."""
    positions, moves = [], []
    for before, number, node in numbered(game.nodes, game.board(), game.first_number):
        second = before.turn is not game.variant.first_mover
        positions.append(_describe_position(before))
        moves.append(
            describe_move(node.move) | {"text": before.short_text(node.move), "number": number, "second": second}
        )
    end = game.end_board()
    return {"positions": [*positions, _describe_position(end)], "moves": moves, "opening": opening_name(end)}


def describe_judgement(board: Board, judgement: Judgement, is_slip: bool = False) -> Json:
    """`replies` holds the one that the reason names. If there is none, the reason names the `better` move."""
    best, side = judgement.best, judgement.played.score.expected
    return {
        "blunder": judgement.deserves_a_warning,
        "mark": judgement.mark,
        "reason": judgement.reason and f"It {judgement.reason}.{f' {SLIP}' * is_slip}",
        "loss": judgement.loss,
        "share": side if board.turn is Color.WHITE else 1 - side,
        "replies": [describe_move(judgement.punishment)] if judgement.punishment else [],
        "better": describe_move(best.move) | {"text": board.short_text(best.move)},
    }


def describe_hint(board: Board, hint: Hint) -> Json:
    return describe_move(hint.move) | {"text": board.short_text(hint.move), "reason": f"It {hint.reason}."}


def describe_answer(answer: Answer) -> Json:
    replies = [describe_move(answer.punishment)] if answer.punishment else []
    return {"right": answer.is_right, "reason": f"It {answer.reason}.", "replies": replies}


def _score_text(for_white: Score) -> str:
    if not for_white.is_decisive:
        return str(for_white)
    side = "W" if for_white.value > 0 else "B"
    if not for_white.is_proven:
        return f"{side} should win"
    return f"{side} wins" if for_white.win_in is None else f"{side} in {(abs(for_white.win_in) + 1) // 2}"


def _describe_line(board: Board, line: Line) -> Json:
    for_white = line.score if board.turn is Color.WHITE else -line.score
    text = " ".join(before.short_text(move) for before, move in _walk(board.copy(), line.pv[:_SHOWN_PLIES]))
    return describe_move(line.move) | {"text": text, "score": _score_text(for_white), "share": for_white.expected}


def describe_analysis(board: Board, result: SearchResult) -> Json:
    """Scores are White's, whoever is to move."""
    return {"depth": result.depth, "lines": [_describe_line(board, line) for line in result.lines]}
