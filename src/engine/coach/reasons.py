"""Puts into words what a line of the search does."""

from engine.board import Board
from engine.coach.tally import COMBINATION_PLIES, HALF_A_MAN, Tally, deficit, settled, tallies
from engine.pdn.writer import move_text
from engine.pieces import Color
from engine.results import Line

STILL_ALIVE, _LOSING = 0.35, 0.10  # expected results
ALLOWS = "allows "


def _achievement(board: Board, color: Color, line: Line, other: Line) -> str:
    """What the line gets `color` that the other one does not, or nothing."""
    sign = 1 if color is board.turn else -1
    tally, other_tally = settled(board, line), settled(board, other)
    if board.variant.no_move_wins:  # Material is neither sure gain nor sure loss.
        return "wins by force" if line.score.is_proven and sign * line.score.value > 0 else ""
    # A distant gain that the score does not bear out is a sacrifice that the line has yet to repay.
    is_credible = tally.plies <= COMBINATION_PLIES or sign * line.score.value > HALF_A_MAN
    if is_credible and tally.lead(color) > max(0, other_tally.lead(color)):
        return tally.exchange(color, deficit(board, color))
    if line.score.is_proven and sign * line.score.value > 0:
        return "wins by force"
    if tally.new_kings[color] > max(0, tally.new_kings[color.opponent], other_tally.new_kings[color]):
        soon = any(each.new_kings[color] > 0 for each in tallies(board, line.pv[:COMBINATION_PLIES]))
        return "gets a king" if soon else "in time gets a king"
    return ""


def is_about_winning(best: Line, other: Line) -> bool:
    """Whether the two lines differ more above an even game than below it."""
    return best.score.expected + other.score.expected > 1


def why_bad(board: Board, played: Line, best: Line) -> str:
    """Such as `allows 27-21, which wins two men for one`."""
    after = board.copy()
    after.push(played.move)
    better = move_text(board, best.move)
    if (outcome := after.outcome()) and outcome.winner is None:
        return f"ends the game in a draw ({outcome.reason}), where {better} plays on"
    allows = misses = ""
    if len(played.pv) > 1 and (damage := _achievement(board, board.turn.opponent, played, best)):
        allows = f"{ALLOWS}{move_text(after, played.pv[1])}, which {damage}"
    if gain := _achievement(board, board.turn, best, played):
        misses = f"misses {better}, which {gain}"
    plain = (misses or allows) if is_about_winning(best, played) else (allows or misses)
    return plain or _by_scores(played, best, better)


def _after_the_reply(board: Board, line: Line) -> Tally:
    moments = tallies(board, line.pv)
    return next((each for each in moments if each.plies > 1), moments[-1])


def _is_a_shot(board: Board, line: Line) -> bool:
    """Whether the material comes back by force: before the opponent has a move that is not a capture."""
    free_move = next((ply for ply in range(1, len(line.pv), 2) if not line.pv[ply].is_capture), None)
    return tallies(board, line.pv[:free_move])[-1].lead(board.turn) >= 0


def gift(board: Board, played: Line, best: Line) -> str:
    """For a move that loses material for nothing, in a game so won that the expected result hardly moves."""
    side, after = board.turn, board.copy()
    is_no_worse = played.score.is_decisive or best.score.value - played.score.value < 2 * HALF_A_MAN
    if is_no_worse or board.variant.no_move_wins:
        return ""
    if played.score.expected < 1 - STILL_ALIVE or len(played.pv) < 2 or not played.pv[1].is_capture:
        return ""
    after.push(played.move)
    first = _after_the_reply(board, played)
    if _is_a_shot(board, played) or first.lead(side) >= min(0, _after_the_reply(board, best).lead(side)):
        return ""
    loss = first.exchange(side.opponent, 0) + " for nothing" * (not first.hauls[side].worth)
    return f"{ALLOWS}{move_text(after, played.pv[1])}, which {loss}, though {side} is still ahead"


def _by_scores(played: Line, best: Line, better: str) -> str:
    """For a mistake whose cost lies beyond what the lines show."""
    if played.score.expected <= _LOSING:
        rescue = "holds" if best.score.expected >= STILL_ALIVE else "fights on"
        return f"leaves a losing position, where {better} {rescue}"
    if is_about_winning(best, played):
        return f"gives up much of the advantage that {better} keeps"
    return f"leaves a worse position than {better}"


def why_good(board: Board, best: Line, second: Line | None, is_only_good_move: bool) -> str:
    """Nothing if the move neither gains nor stands alone."""
    if second is None:
        return "is the only legal move"
    if gain := _achievement(board, board.turn, best, second):
        return gain
    if not is_only_good_move:
        return ""
    aim = "keeps the advantage" if is_about_winning(best, second) else "holds"
    damage = _achievement(board, board.turn.opponent, second, best)
    danger = f": after {move_text(board, second.move)}, {board.turn.opponent} {damage}" if damage else ""
    return f"is the only move that {aim}{danger}"
