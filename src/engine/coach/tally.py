"""Plays out a line of the search, and counts what a side gets from it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from engine._board import Move
from engine.board import Board
from engine.pieces import Color
from engine.variants import Variant

REACH = 8  # plies; the coach speaks of nothing later, unless it comes by force
_HORIZON = 16  # plies for which a gain must last; the far end of a line is too shallowly searched to count
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def number(count: int) -> str:
    return _NUMBERS[count] if count < len(_NUMBERS) else str(count)


def _counted(count: int, one: str, many: str) -> str:
    return "" if count == 0 else f"a {one}" if count == 1 else f"{number(count)} {many}"


class Haul(NamedTuple):
    """What one side has captured. A piece counts as what it was when the line began."""

    men: int = 0
    kings: int = 0

    def worth(self, variant: Variant) -> float:
        """In men; only to tell who gains by an exchange."""
        return self.men + self.kings * (3 if variant.flying_kings else 1.5)

    def for_(self, other: "Haul") -> str:
        """Such as `three men for two`."""
        if not other:
            return str(self)
        is_plain = self.men > 1 and not (self.kings or other.kings)
        return f"{self} for {number(other.men) if is_plain else other}"

    def __bool__(self) -> bool:
        return bool(self.men or self.kings)

    def __str__(self) -> str:
        return " and ".join(filter(None, (_counted(self.kings, "king", "kings"), _counted(self.men, "man", "men"))))


class Tally(NamedTuple):
    """How a line stands for one side after some of its moves."""

    moves: tuple[Move, ...]
    won: Haul = Haul()
    lost: Haul = Haul()
    new_kings: int = 0  # that are still on the board, less the other side's
    is_forced: bool = True  # The other side has done nothing but capture.

    @property
    def lead(self) -> float:
        return self.won.worth(self.moves[0].variant) - self.lost.worth(self.moves[0].variant) if self.moves else 0


def material_lead(board: Board, color: Color) -> float:
    white, black = (Haul(*board.material[side : side + 2]).worth(board.variant) for side in (0, 2))
    return white - black if color is Color.WHITE else black - white


def must_capture(board: Board) -> bool:
    legal = board.legal_moves
    return bool(legal) and legal[0].is_capture and not board.is_game_over()


def shown(pv: Sequence[Move], plies: int = REACH) -> tuple[Move, ...]:
    """The start of a line, which does not break off inside a combination."""
    while any(move.is_capture for move in pv[plies : plies + 2]):
        plies += 1
    return tuple(pv[:plies])


def tallies(board: Board, pv: Sequence[Move], color: Color) -> Iterator[Tally]:
    """Whenever the other side has a free move, and at the end unless a capture is due.

    Each has the moves up to the last one that took or crowned anything.
    """
    board, pv = board.copy(), shown(pv, _HORIZON)
    tally, hauls, is_forced = Tally(()), [Haul(), Haul()], True
    crowned: dict[int, Color] = {}
    for ply, move in enumerate(pv, 1):
        is_forced = is_forced and (move.color is color or move.is_capture or ply == 1)
        pieces = board.pieces() if move.is_capture else {}
        kings = sum(pieces[square].king and square not in crowned for square in move.captured)
        was_crowned = move.origin in crowned
        crowned = {at: side for at, side in crowned.items() if at != move.origin and at not in move.captured}
        if move.crowns or was_crowned:
            crowned[move.target] = move.color
        if move.is_capture or move.crowns:
            haul = hauls[move.color]
            hauls[move.color] = Haul(haul.men + len(move.captured) - kings, haul.kings + kings)
            new_kings = sum(1 if side is color else -1 for side in crowned.values())
            tally = Tally(pv[:ply], hauls[color], hauls[color.opponent], new_kings, is_forced)
        board.push(move)
        if not must_capture(board) and (board.turn is not color or ply == len(pv)):
            yield tally


def lasting(board: Board, pv: Sequence[Move], color: Color) -> list[Tally]:
    """The tallies within reach, where the rest of the line takes no material back. Only kings that stay count."""
    found = list(tallies(board, pv, color))
    return [
        tally._replace(new_kings=min(later.new_kings for later in found[index:]))
        for index, tally in enumerate(found)
        if (tally.is_forced or len(tally.moves) <= REACH) and all(later.lead >= tally.lead for later in found[index:])
    ]


def gain(board: Board, pv: Sequence[Move], color: Color, other: Sequence[Move] = ()) -> Tally | None:
    """The first moment at which the line has got the side material or a king that the `other` line does not."""
    if board.variant.no_move_wins:  # Material is neither sure gain nor sure loss.
        return None
    anyway = [Tally(()), *lasting(board, other, color)]
    lead, kings = max(each.lead for each in anyway), max(each.new_kings for each in anyway)
    return next((each for each in lasting(board, pv, color) if each.lead > lead or each.new_kings > kings), None)
