"""Puts into words what a line of the search does. The greatest thing comes first, with the moves that show it."""

from collections.abc import Sequence
from typing import NamedTuple

from engine._board import Move
from engine.board import Board, after
from engine.casual.words import draw_reason
from engine.coach.tally import Tally, gain, material_lead, tallies
from engine.pdn.writer import moves_text
from engine.pieces import Color
from engine.results import Line

LOSING, STILL_ALIVE, AHEAD, WINNING = 0.15, 0.35, 0.65, 0.85  # expected results
_LEVEL = 0.55
A_MAN, HALF_A_MAN = 100, 50
_FOR_NOTHING = 20  # Material that costs less of the score than this has its compensation.
ALLOWS = "allows "


def _name(board: Board, line: Line) -> str:
    return moves_text(board, line.pv[:1])


def _wins_by_force(line: Line) -> bool:
    return line.score.is_proven and line.score.value > 0


def loses_by_force(line: Line) -> bool:
    return line.score.is_proven and line.score.value < 0


def is_about_winning(best: Line, other: Line) -> bool:
    """Whether the two lines differ more above an even game than below it."""
    return best.score.expected + other.score.expected > 1


def sequel(board: Board, moves: Sequence[Move], named: int) -> str:
    """The rest of the moves, for a sentence that has named the first few."""
    return f" after {moves_text(after(board, *moves[:named]), moves[named:])}" if len(moves) > named else ""


def profit(board: Board, tally: Tally, color: Color, named: int) -> str:
    """Such as `wins two men for one after 19x26 31x13`. A gain that the other side has a say in `goes on to` come."""
    won, lost, s = tally.won, tally.lost, "s" * tally.is_forced
    wins = f"take{s}" if tally.lead <= -material_lead(board, color) else f"win{s}"  # if it only catches up
    gains = [f"make{s} a king"] * (tally.new_kings > 0) + [f"{wins} {won.for_(lost)}"] * (tally.lead > 0)
    if tally.new_kings > 0 and board.variant.crowning_wins:
        del gains[1:]
    elif tally.lead < 0:
        gains.append(f"give{s} up {lost.for_(won)}")
    return f"{'goes on to ' * (not tally.is_forced)}{' and '.join(gains)}{sequel(board, tally.moves, named)}"


def final_blow(board: Board, move: Move) -> str:
    """What a move does that wins the game on the spot, or nothing."""
    outcome, other = after(board, move).outcome(), board.turn.opponent
    if outcome is None or outcome.winner is not board.turn:
        return ""
    if outcome.reason == "crowning":
        return "makes a king"
    if outcome.reason == "no pieces":
        return f"takes {other}'s last piece{'s' * (len(move.captured) > 1)}"
    return f"leaves {other} with no move"


def given_away(board: Board, line: Line, better: Line) -> Tally | None:
    """The material that the opponent takes by force, at once and with no sequel that makes up for it."""
    side, cost = board.turn, better.score.value - line.score.value
    if line.score.is_decisive and cost > 0:  # Such scores count plies, and not men.
        cost = A_MAN
    first, *later = [*tallies(board, line.pv, side.opponent)] or [Tally(())]
    anyway = next(tallies(board, better.pv, side.opponent), Tally(()))
    if board.variant.no_move_wins or first.lead <= max(0, anyway.lead):
        return None
    shot = next(tallies(board, line.pv, side), Tally(()))
    outcome = after(board, *shot.moves).outcome()
    if shot.lead >= 0 or (outcome and outcome.winner is side):
        return None
    comes_back = any(each.lead <= 0 for each in later[:2])
    return first if cost >= (A_MAN if comes_back else _FOR_NOTHING) else None


def allows(board: Board, line: Line, better: Line) -> str:
    """The reply, if it gets the opponent something that the better line does not."""
    if len(line.pv) < 2:
        return ""
    position = after(board, line.move)
    tally = given_away(board, line, better) or gain(board, line.pv, position.turn, better.pv)
    effect = final_blow(position, line.pv[1]) or (tally and profit(board, tally, position.turn, 2))
    return f"{ALLOWS}{moves_text(position, line.pv[1:2])}, which {effect}" if effect else ""


def _gets(board: Board, line: Line, worse: Line) -> str:
    tally = gain(board, line.pv, board.turn, worse.pv)
    return final_blow(board, line.move) or (profit(board, tally, board.turn, 1) if tally else "")


def _prospect(line: Line) -> str:
    if line.score.expected >= WINNING:
        return "wins by force" if _wins_by_force(line) else "should win"
    if line.score.expected >= STILL_ALIVE:
        return "keeps the advantage" if line.score.expected >= AHEAD else "holds"
    return "fights on"


def why_bad(board: Board, played: Line, best: Line) -> str:
    """Such as `allows 27-21, which wins two men for one after 16x27 32x12`."""
    better = _name(board, best)
    instead = f"while {better} {_prospect(best)}"
    if outcome := after(board, played.move).outcome():
        if outcome.winner is None:
            return f"ends the game in a draw ({draw_reason(outcome, board.variant)}), {instead}"
        return f"loses the game at once, {instead}"
    # A player who has just lost a piece wants to hear of that, and not of what was missed.
    fault, gets = allows(board, played, best), "" if given_away(board, played, best) else _gets(board, best, played)
    if played.score.expected <= LOSING < best.score.expected:
        loses = "loses by force" if loses_by_force(played) else "leaves a losing position"
        return f"{loses}: it {fault}" if fault else f"{loses}, {instead}"
    if played.score.expected < WINNING <= best.score.expected:
        if fault and not gets:
            return f"throws away a {'forced' if _wins_by_force(best) else 'likely'} win: it {fault}"
        return f"misses {better}, which {_prospect(best)}{gets and f': it {gets}'}"
    misses = gets and f"misses {better}, which {gets}"
    if is_about_winning(best, played):
        share = "the" if played.score.expected < _LEVEL else "some of the"
        return misses or fault or f"gives up {share} advantage that {better} keeps"
    if played.score.expected < STILL_ALIVE <= best.score.expected:
        return fault or misses or f"gets {board.turn} into trouble, {instead}"
    return fault or misses or f"leaves {board.turn} worse off than {better} would"


def why_a_gift(board: Board, played: Line, best: Line) -> str:
    """For a move that gives material away, but hardly changes the expected result."""
    side, fault = board.turn, allows(board, played, best)
    if played.score.expected <= LOSING:
        return f"makes a losing position worse: it {fault}"
    if played.score.expected >= WINNING:
        return f"{fault}, though {side} {'still wins' if _wins_by_force(played) else 'should still win'}"
    return fault


class Merit(NamedTuple):
    """What speaks for the best move. Any part may be empty."""

    verdict: str = ""  # such as "should win"
    effect: str = ""  # such as "wins a man"
    danger: str = ""  # of the next best move

    def __str__(self) -> str:
        if self.verdict and self.effect:
            return f"{self.verdict}: it {self.effect}"
        return self.effect or self.verdict + (self.danger and f": {self.danger}")


def merit(board: Board, best: Line, second: Line, stands_alone: bool) -> Merit:
    if blow := final_blow(board, best.move):
        return Merit("wins the game", blow)
    tally = gain(board, best.pv, board.turn)
    # What the other side gives of its own free will may be a sound sacrifice.
    if tally and not tally.is_forced and best.score.value < second.score.value + HALF_A_MAN:
        tally = None
    gets = profit(board, tally, board.turn, 1) if tally else ""
    if _wins_by_force(best) or (gets and second.score.expected < WINNING <= best.score.expected):
        return Merit(_prospect(best), gets)
    if gets or not stands_alone:
        return Merit(effect=gets)
    fault = allows(board, second, best)
    danger = fault and f"{_name(board, second)} instead {fault}"
    if second.score.expected < AHEAD <= best.score.expected:
        return Merit("is the only move that keeps the advantage", danger=danger)
    holds = second.score.expected < STILL_ALIVE
    return Merit("is the only move that holds" if holds else "is much the best move", danger=danger)
