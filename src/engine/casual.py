"""What games against people share, in the terminal and the browser: the rules and result in words, and the record."""

from collections.abc import Mapping
from datetime import date

from engine import pdn
from engine.board import Board
from engine.pieces import Color, Outcome
from engine.variants import Variant

_ENDINGS = {
    "no pieces": "{loser} has no pieces left",
    "no legal move": "{loser} cannot move",
    "resignation": "{loser} resigned",
    "repetition": "the same position has occurred three times",
    "no progress": "neither side is making progress",
}


def resignation(loser: Color) -> Outcome:
    return Outcome(loser.opponent, "resignation")


def result_tag(variant: Variant, outcome: Outcome | None) -> dict[str, str]:
    return {"Result": pdn.result_text(variant, outcome.winner) if outcome else "*"}


def casual_game(board: Board, names: Mapping[Color, str], outcome: Outcome | None) -> pdn.Game:
    tags = {"Event": "Casual game", "Date": f"{date.today():%Y.%m.%d}"} | {str(color): names[color] for color in Color}
    return pdn.Game.from_board(board, tags | result_tag(board.variant, outcome))


def describe_outcome(outcome: Outcome) -> str:
    """Such as `White wins: Black cannot move.`"""
    ending = _ENDINGS.get(outcome.reason, outcome.reason)
    if outcome.winner is None:
        return f"Draw: {ending}."
    return f"{outcome.winner} wins: {ending.format(loser=outcome.winner.opponent)}."


def rules_card(variant: Variant) -> dict[str, str]:
    """Short paragraphs by heading, made from the properties that the move generator follows."""
    return {
        "Aim": f"Take or block all your opponent's pieces. {variant.first_mover} moves first.",
        "Men": _men(variant),
        "Captures": _captures(variant),
        "Kings": _kings(variant),
        "Draws": _draws(variant),
    }


def _men(variant: Variant) -> str:
    step = "forward or sideways" if variant.orthogonal else "diagonally forward"
    jump = "forward or backward" if variant.men_capture_backwards else "in the same directions"
    return f"A man steps one square {step}, and captures by jumping {jump}."


def _captures(variant: Variant) -> str:
    choice = "take the most pieces" if variant.majority_capture else "take whichever you like"
    removal = "Victims leave the board when the move ends."
    if variant.removes_at_once:
        removal = "Each victim leaves at once, and a chain may not turn straight back."
    return f"You must capture if you can, and jump on while you can. Given a choice, {choice}. {removal}"


def _kings(variant: Variant) -> str:
    lines = "along ranks and files" if variant.orthogonal else "diagonally"
    reach = f"any distance {lines}" if variant.flying_kings else f"one square {lines}, forward or backward"
    if variant.crowns_in_passing:
        crowning = "A man that reaches the far row is crowned at once, and jumps on as a king."
    else:
        crowning = "A man that ends its move on the far row is crowned."
    return f"{crowning} A king moves {reach}."


def _draws(variant: Variant) -> str:
    text = f"The same position three times, or {variant.no_progress_moves} moves each with no capture and no man moved."
    endings = [f"{rule.reason} ({rule.moves} moves)" if rule.moves else rule.reason for rule in variant.material_rules]
    return f"{text} Also: {'; '.join(endings)}." if endings else text
