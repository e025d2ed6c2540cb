"""Plays out a line of the search, and counts what each side gets from it."""

from collections.abc import Sequence
from typing import NamedTuple

from engine._board import Move
from engine.board import Board
from engine.pieces import Color
from engine.results import Line

_HORIZON = 16  # plies; the far end of a line is too shallowly searched to tell a player about
COMBINATION_PLIES = 10
HALF_A_MAN = 50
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


def number(count: int) -> str:
    return _NUMBERS[count] if count < len(_NUMBERS) else str(count)


def _counted(count: int, one: str, many: str) -> str:
    return "" if count == 0 else f"a {one}" if count == 1 else f"{number(count)} {many}"


class Tally(NamedTuple):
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
        if self.plies > COMBINATION_PLIES:  # Even trades on the way would only confuse.
            return f"in time {wins} {_Haul(won.men - lost.men) if won.kings == lost.kings else 'material'}"
        price = "" if not lost.worth else f" for {lost if won.kings or lost.kings else number(lost.men)}"
        return f"{wins} {won}{price}"


def deficit(board: Board, color: Color) -> int:
    return sum(
        (_KING_WORTH if piece.king else 1) * (-1 if piece.color is color else 1) for piece in board.pieces().values()
    )


def tallies(board: Board, pv: Sequence[Move]) -> list[Tally]:
    board, hauls, kings_before = board.copy(), [_Haul(), _Haul()], board.material[1::2]
    found = []
    for ply in range(_HORIZON + 1):
        legal = board.legal_moves
        if not legal or not legal[0].is_capture:
            new_kings = tuple(now - before for now, before in zip(board.material[1::2], kings_before, strict=True))
            found.append(Tally(ply, tuple(hauls), new_kings))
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
    return found or [Tally(0, (_Haul(), _Haul()), (0, 0))]


def settled(board: Board, line: Line) -> Tally:
    """The first moment from which the balance of captures stays as it is, with the kings of the line's end."""
    moments = tallies(board, line.pv)
    last = moments[-1]
    while len(moments) > 1 and moments[-2].lead(Color.WHITE) == last.lead(Color.WHITE):
        moments.pop()
    return moments[-1]._replace(new_kings=last.new_kings)
