"""The rules and a game's result, in words."""

from engine.notation import capture_priorities
from engine.pieces import Outcome
from engine.variants import DEFAULT_VARIANT, NO_COUNT, VARIANTS, Variant

_TIMES = {3: "three times", 4: "four times"}
_ENDINGS = {
    "no pieces": "{mover} has no pieces left",
    "no legal move": "{mover} cannot move",
    "crowning": "{winner} has made a king",
    "resignation": "{loser} resigned",
    "agreement": "the players agreed",
    "repetition": "the same position has occurred {times}",
    "no progress": "neither side is making progress",
}


def draw_reason(outcome: Outcome, variant: Variant) -> str:
    return _ENDINGS.get(outcome.reason, outcome.reason).format(times=_TIMES[variant.repetitions])


def describe_outcome(outcome: Outcome, variant: Variant = DEFAULT_VARIANT) -> str:
    """Such as `White wins: Black cannot move.`"""
    ending, winner = _ENDINGS.get(outcome.reason, outcome.reason), outcome.winner
    if winner is None:
        return f"Draw: {draw_reason(outcome, variant)}."
    mover = winner if variant.no_move_wins else winner.opponent
    return f"{winner} wins: {ending.format(winner=winner, loser=winner.opponent, mover=mover)}."


def rule_set_notice(variant: Variant) -> str:
    """For a game that has another set of rules: how this one differs, and how to get that one."""
    others = [each for each in VARIANTS.values() if each.family == variant.family and each is not variant]
    if not others:
        return ""
    crowning = "goes on as a king" if variant.crowns_in_passing else "is crowned only when the move ends"
    draws = [rule.reason for rule in variant.material_rules]
    no_draws = [rule.reason for rule in others[0].material_rules if rule.reason not in draws]
    endings = [f"{reason} is a draw" for reason in draws] + [f"the game goes on with {reason}" for reason in no_draws]
    rules = ", and ".join([f"a man that reaches the far row in a capture {crowning}", *endings])
    return f"In these rules {rules}. For {others[0].title}, start with --variant {others[0].name}."


def rules_card(variant: Variant) -> dict[str, str]:
    """Short paragraphs by heading, made from the properties that the move generator follows."""
    return {
        "Aim": f"{_aim(variant)} {variant.first_mover} moves first.",
        "Men": _men(variant),
        "Captures": _captures(variant),
        "Kings": _kings(variant),
        "Draws": _draws(variant),
    }


def _aim(variant: Variant) -> str:
    if variant.no_move_wins:
        return "Lose all your pieces, or have no move."
    return "Be the first to make a king." if variant.crowning_wins else "Take or block all your opponent's pieces."


def _men(variant: Variant) -> str:
    step = "forward or sideways" if variant.orthogonal else "diagonally forward"
    jump = "forward or backward" if variant.men_capture_backwards else "in the same directions"
    spares = " It cannot take a king." if variant.men_spare_kings else ""
    return f"A man steps one square {step}, and captures by jumping {jump}.{spares}"


def _captures(variant: Variant) -> str:
    priorities = capture_priorities(variant)
    choice = f"the capture must {', then '.join(priorities)}" if priorities else "take whichever you like"
    lines = " Men and kings also capture along ranks and files." if variant.captures_orthogonally else ""
    removal = "Victims leave the board when the move ends."
    if variant.removes_at_once:
        removal = "Each victim leaves at once, and a chain may not turn straight back."
    return f"You must capture if you can, and jump on while you can.{lines} Given a choice, {choice}. {removal}"


def _kings(variant: Variant) -> str:
    if variant.crowning_wins:
        return "A man that ends its move on the far row wins the game."
    lines = "along ranks and files" if variant.orthogonal else "diagonally"
    reach = f"any distance {lines}" if variant.flying_kings else f"one square {lines}, forward or backward"
    if variant.crowns_in_passing:
        crowning = "A man that reaches the far row is crowned at once, and jumps on as a king."
    else:
        crowning = "A man that ends its move on the far row is crowned."
    stops = " If its last victim is a king, it stops directly behind it." if variant.stops_behind_king else ""
    tires = " While you have a man, one king may make only three steps in a row." if variant.limits_king_steps else ""
    return f"{crowning} A king moves {reach}.{stops}{tires}"


def _draws(variant: Variant) -> str:
    if variant.crowning_wins:
        return "There are none."
    idle = f", or {variant.no_progress_moves} moves each with no capture and no man moved"
    text = f"The same position {_TIMES[variant.repetitions]}{idle if variant.no_progress_moves < NO_COUNT else ''}."
    endings = [f"{rule.reason} ({rule.moves} moves)" if rule.moves else rule.reason for rule in variant.material_rules]
    if not variant.repetition_draws:
        return f"Only in these endings: {'; '.join(endings)}."
    return f"{text} Also: {'; '.join(endings)}." if endings else text
