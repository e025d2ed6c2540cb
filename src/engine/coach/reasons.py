"""Puts into words what a line of the search does."""

from collections.abc import Sequence
from typing import NamedTuple

from engine._board import Move
from engine.board import Board
from engine.pdn.writer import move_text
from engine.pieces import Color
from engine.results import Line

_HORIZON = 16  # plies; the far end of a line is too shallowly searched to tell a player about
_COMBINATION_PLIES = 10
_HALF_A_MAN = 50
STILL_ALIVE, _LOSING = 0.35, 0.10  # expected results
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_KING_WORTH = 2  # men; only to tell who gains by an exchange


class _Haul(NamedTuple):
    """What one side has captured."""

    men: int = 0
    kings: int = 0

    @property
    def worth(self) -> int:
        return self.men + _KING_WORTH * self.kings

    def __str__(self) -> str:
        return " and ".join(filter(None, (_counted(self.kings, "king", "kings"), _counted(self.men, "man", "men"))))


def _number(count: int) -> str:
    return _NUMBERS[count] if count < len(_NUMBERS) else str(count)


def _counted(count: int, one: str, many: str) -> str:
    return "" if count == 0 else f"a {one}" if count == 1 else f"{_number(count)} {many}"


class _Tally(NamedTuple):
    """The state of a line at a moment when no capture is pending. Pairs are White's and Black's."""

    plies: int
    hauls: tuple[_Haul, ...]
    new_kings: tuple[int, ...]  # that are still on the board

    def lead(self, color: Color) -> int:
        return self.hauls[color].worth - self.hauls[color.opponent].worth

    def exchange(self, color: Color, deficit: int) -> str:
        """`deficit` is how far the colour was behind before the line."""
        won, lost = self.hauls[color], self.hauls[color.opponent]
        wins = "wins back" if self.lead(color) <= deficit else "wins"
        if self.plies > _COMBINATION_PLIES:  # Even trades on the way would only confuse.
            return f"in time {wins} {_Haul(won.men - lost.men) if won.kings == lost.kings else 'material'}"
        price = "" if not lost.worth else f" for {lost if won.kings or lost.kings else _number(lost.men)}"
        return f"{wins} {won}{price}"


def _kings(board: Board) -> list[int]:
    white, black, kings = board.bitboards
    return [(white & kings).bit_count(), (black & kings).bit_count()]


def _deficit(board: Board, color: Color) -> int:
    return sum(
        (_KING_WORTH if piece.king else 1) * (-1 if piece.color is color else 1) for piece in board.pieces().values()
    )


def _tallies(board: Board, pv: Sequence[Move]) -> list[_Tally]:
    board, hauls, kings_before = board.copy(), [_Haul(), _Haul()], _kings(board)
    tallies = []
    for ply in range(_HORIZON + 1):
        legal = board.legal_moves
        if not legal or not legal[0].is_capture:
            new_kings = tuple(now - before for now, before in zip(_kings(board), kings_before, strict=True))
            tallies.append(_Tally(ply, tuple(hauls), new_kings))
        if ply < len(pv):
            move = pv[ply]
        elif len(legal) == 1 and legal[0].is_capture:  # A line may break off in the middle of an exchange.
            move = legal[0]
        else:
            break
        pieces, haul = board.pieces(), hauls[board.turn]
        kings = sum(pieces[square].king for square in move.captured)
        hauls[board.turn] = _Haul(haul.men + len(move.captured) - kings, haul.kings + kings)
        board.push(move)
    return tallies or [_Tally(0, (_Haul(), _Haul()), (0, 0))]


def _settled(board: Board, line: Line) -> _Tally:
    """The first moment from which the balance of captures stays as it is, with the kings of the line's end."""
    tallies = _tallies(board, line.pv)
    last = tallies[-1]
    while len(tallies) > 1 and tallies[-2].lead(Color.WHITE) == last.lead(Color.WHITE):
        tallies.pop()
    return tallies[-1]._replace(new_kings=last.new_kings)


def _achievement(board: Board, color: Color, line: Line, other: Line) -> str:
    """What the line gets `color` that the other one does not, or nothing."""
    sign = 1 if color is board.turn else -1
    tally, other_tally = _settled(board, line), _settled(board, other)
    # A distant gain that the score does not bear out is a sacrifice that the line has yet to repay.
    is_credible = tally.plies <= _COMBINATION_PLIES or sign * line.score.value > _HALF_A_MAN
    if is_credible and tally.lead(color) > max(0, other_tally.lead(color)):
        return tally.exchange(color, _deficit(board, color))
    if line.score.is_proven and sign * line.score.value > 0:
        return "wins by force"
    if tally.new_kings[color] > max(0, tally.new_kings[color.opponent], other_tally.new_kings[color]):
        soon = any(each.new_kings[color] > 0 for each in _tallies(board, line.pv[:_COMBINATION_PLIES]))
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
        allows = f"allows {move_text(after, played.pv[1])}, which {damage}"
    if gain := _achievement(board, board.turn, best, played):
        misses = f"misses {better}, which {gain}"
    plain = (misses or allows) if is_about_winning(best, played) else (allows or misses)
    return plain or _by_scores(played, best, better)


def _by_scores(played: Line, best: Line, better: str) -> str:
    """For a mistake whose cost lies beyond what the lines show."""
    if played.score.expected <= _LOSING:
        rescue = "holds" if best.score.expected >= STILL_ALIVE else "fights on"
        return f"leaves a losing position, where {better} {rescue}"
    if is_about_winning(best, played):
        return f"gives up much of the advantage that {better} keeps"
    return f"leaves a worse position than {better}"


def why_good(board: Board, best: Line, second: Line | None, is_only_good_move: bool) -> str:
    if second is None:
        return "is the only legal move"
    if gain := _achievement(board, board.turn, best, second):
        return gain
    if not is_only_good_move:
        return "is the best move that the search finds"
    aim = "keeps the advantage" if is_about_winning(best, second) else "holds"
    damage = _achievement(board, board.turn.opponent, second, best)
    danger = f": after {move_text(board, second.move)}, {board.turn.opponent} {damage}" if damage else ""
    return f"is the only move that {aim}{danger}"
