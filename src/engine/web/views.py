"""Variants, positions, verdicts and search results as the page draws them."""

from engine._board import Move
from engine.board import Board, after
from engine.casual.words import describe_outcome, rules_card
from engine.coach import Hint
from engine.pdn.writer import move_text, moves_text
from engine.pieces import Color, Outcome
from engine.results import Line, Score, SearchResult
from engine.variants import Variant
from engine.web.hops import Json, describe_move
from engine.web.work.verdicts import Verdict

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
        "algebraic": variant.algebraic,
        "captureMark": variant.pdn_capture_mark,
        "first": color_name(variant.first_mover),
        "squares": [{"name": variant.square_names[at], "file": file, "rank": rank} for at, file, rank in places],
        "start": describe_position(Board(variant))["pieces"],
        "rules": rules_card(variant),
        "example": str(openers[len(openers) // 2]),
    }


def describe_ending(outcome: Outcome | None, variant: Variant) -> Json | None:
    if outcome is None:
        return None
    winner = None if outcome.winner is None else color_name(outcome.winner)
    return {"winner": winner, "text": describe_outcome(outcome, variant)}


def describe_position(board: Board) -> Json:
    pieces, moves = board.pieces(), board.legal_moves
    return {
        "fen": board.fen(),
        "turn": color_name(board.turn),
        "pieces": "".join(pieces[at].symbol if at in pieces else "." for at in range(1, board.variant.squares + 1)),
        "movable": sorted({move.origin for move in moves}),
        "forced": bool(moves) and moves[0].is_capture,
        "outcome": describe_ending(board.outcome(), board.variant),
    }


def describe_step(board: Board, move: Move) -> Json:
    """A legal move, with its text in the variant's notation."""
    return describe_move(move) | {"text": move_text(board, move)}


def describe_verdict(board: Board, move: Move, verdict: Verdict) -> Json:
    """`better` belongs on the board before the move, and `reply` on the one after it."""
    better = verdict.better_moves(board)
    return {
        "mark": verdict.mark,
        "reason": verdict.reason and f"It {verdict.reason}",
        "share": verdict.share,
        "better": describe_step(board, better[0]) if better else None,
        "reply": verdict.reply and describe_move(after(board, move).parse_move(verdict.reply)),
    }


def describe_hint(board: Board, hint: Hint) -> Json:
    return describe_step(board, hint.move) | {"reason": f"It {hint.reason}."}


def _score_text(for_white: Score, is_exact: bool) -> str:
    if not for_white.is_decisive:
        return "Draw" if is_exact else str(for_white)
    side = "W" if for_white.value > 0 else "B"
    if not for_white.is_proven:
        return f"{side} should win"
    return f"{side} wins" if for_white.win_in is None else f"{side} in {(abs(for_white.win_in) + 1) // 2}"


def _describe_line(board: Board, line: Line, is_exact: bool) -> Json:
    for_white = line.score if board.turn is Color.WHITE else -line.score
    text, score = moves_text(board, line.pv[:_SHOWN_PLIES]), _score_text(for_white, is_exact)
    return describe_move(line.move) | {"text": text, "score": score, "share": for_white.expected}


def describe_analysis(board: Board, result: SearchResult, *, is_exact: bool = False) -> Json:
    """Scores are White's, whoever is to move. `is_exact` says that they come from tables."""
    lines = [_describe_line(board, line, is_exact) for line in result.lines]
    return {"depth": result.depth, "isExact": is_exact, "lines": lines}
