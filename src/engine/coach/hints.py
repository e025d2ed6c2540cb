"""Says what a move does when no gain speaks for it. Every statement is read off the board, or comes from a search."""

from collections.abc import Iterator

from engine._board import Move
from engine.board import Board
from engine.coach.tally import COMBINATION_PLIES, HALF_A_MAN, deficit, number, settled
from engine.pdn.writer import move_text
from engine.pieces import Color
from engine.results import Line
from engine.search import Engine
from engine.variants import Variant

_PROBE_DEPTH, _PROBE_NODES = 10, 30_000  # enough for a shot
_CLEARLY_WORSE = 0.04  # in the expected result


def _after(board: Board, *moves: Move) -> Board:
    board = board.copy()
    for move in moves:
        board.push(move)
    return board


def _passed(board: Board) -> Board:
    """As if the other side were to move."""
    return Board.from_bitboards(board.variant, board.turn.opponent, *board.bitboards)


def _piece(board: Board, square: int) -> str:
    return f"the {'king' if board.pieces()[square].king else 'man'} on {board.variant.square_names[square]}"


def _rows_advanced(variant: Variant, square: int, color: Color) -> int:
    rank = variant.coordinates(square)[1]
    return rank if color is Color.WHITE else variant.size - 1 - rank


def _tempi(board: Board, color: Color) -> int:
    """How many more rows the side's men have advanced than the other's."""
    men = ((square, piece.color) for square, piece in board.pieces().items() if not piece.king)
    return sum(_rows_advanced(board.variant, square, side) * (1 if side is color else -1) for square, side in men)


def _off_centre(variant: Variant, square: int) -> float:
    return abs(variant.coordinates(square)[0] - (variant.size - 1) / 2)


def _safe_moves(board: Board) -> int:
    """Those that offer no piece."""
    replies = (_after(board, move).legal_moves for move in board.legal_moves)
    return sum(not (moves and moves[0].is_capture) for moves in replies)


class Purpose:
    """`best` is the line to explain, and `second` that of the next best move."""

    def __init__(self, engine: Engine, board: Board, best: Line, second: Line) -> None:
        self._engine, self._board, self._best, self._second = engine, board, best, second
        self._move, self._side, self._after = best.move, board.turn, _after(board, best.move)
        self._tally = settled(board, best)

    def __str__(self) -> str:
        """The most pressing thing that is true, and then what is wrong with the natural alternative."""
        steps = (self._captures, self._defends, self._crowns, self._exchanges, self._threatens, self._places)
        is_giveaway = self._board.variant.no_move_wins
        reasons = (text for step in ((self._captures, self._offers) if is_giveaway else steps) for text in step())
        return next(reasons, "is a quiet move") + (("" if is_giveaway else self._trap()) or self._comparison())

    def _shot(self, board: Board, usual: int) -> tuple[Move, str] | None:
        """A move that wins material for the side to move, who would otherwise have the `usual` score."""
        result = self._engine.search(board, depth=_PROBE_DEPTH, nodes=_PROBE_NODES, multipv=1)
        if not result.lines or result.score.value < usual + HALF_A_MAN:
            return None
        tally = settled(board, result.lines[0])
        if tally.plies > COMBINATION_PLIES or tally.lead(board.turn) <= 0:
            return None
        return result.pv[0], tally.exchange(board.turn, deficit(board, board.turn))

    def _captures(self) -> Iterator[str]:
        if self._move.is_capture:
            victims = self._move.captured
            yield f"takes {_piece(self._board, victims[0]) if len(victims) == 1 else f'{number(len(victims))} pieces'}"

    def _offers(self) -> Iterator[str]:
        replies = self._after.legal_moves
        if replies and (taken := len(replies[0].captured)):
            yield f"makes {self._side.opponent} take {'a piece' if taken == 1 else f'{number(taken)} pieces'}"

    def _defends(self) -> Iterator[str]:
        passed = _passed(self._board)
        threat = self._shot(passed, -self._best.score.value) if self._tally.lead(self._side) >= 0 else None
        if threat and threat[0].is_capture and not self._tally.hauls[self._side.opponent].worth:
            yield f"saves {_piece(passed, threat[0].captured[0])} from {move_text(passed, threat[0])}"
        elif threat:
            yield f"meets the threat of {move_text(passed, threat[0])}, which {threat[1]}"

    def _crowns(self) -> Iterator[str]:
        square = self._move.origin
        for ply, move in enumerate(self._best.pv[:COMBINATION_PLIES]):
            if ply % 2 and square in move.captured:
                return
            if ply % 2 == 0 and move.origin == square:
                square = move.target
                if move.crowns:
                    yield f"is on its way to a king on {move.variant.square_names[square]}" if ply else "makes a king"

    def _exchanges(self) -> Iterator[str]:
        played = [self._move]
        for move in self._best.pv[1:]:
            if not move.is_capture:
                break
            played.append(move)
        given, taken = (sum(len(move.captured) for move in played[start::2]) for start in (1, 2))
        if given and given == taken:
            tempi = _tempi(_after(self._board, *played), self._side) - _tempi(self._board, self._side)
            gain = (
                f", which {'gains' if tempi > 0 else 'takes back'} {number(abs(tempi))} tempi" if abs(tempi) > 1 else ""
            )
            yield f"starts an exchange of {number(given)} for {number(taken)}{gain}"
        elif given > taken and len(played) < len(self._best.pv):
            regained = self._tally.lead(self._side) >= 0
            yield f"gives up material to {move_text(self._after, played[1])}{', and wins it back' * regained}"

    def _threatens(self) -> Iterator[str]:
        again = _passed(self._after)
        if threat := self._shot(again, self._best.score.value):
            if threat[0].is_capture:
                yield f"attacks {_piece(again, threat[0].captured[0])}"
            yield f"prepares the shot {move_text(again, threat[0])}, which {threat[1]}"

    def _places(self) -> Iterator[str]:
        board, move, variant = self._board, self._move, self._board.variant
        before, left = _safe_moves(_passed(board)), _safe_moves(self._after)
        if left < before and left <= 3:
            moves = (
                f"only {number(left)} move{'s' * (left > 1)} that offer{'s' * (left == 1)}"
                if left
                else "no move that offers"
            )
            yield f"leaves {self._side.opponent} {moves} no piece"
        if board.pieces()[move.origin].king:
            if _off_centre(variant, move.target) < _off_centre(variant, move.origin):
                yield "brings the king nearer the centre"
            yield "is a king's move, which commits no man"
        rows = _rows_advanced(variant, move.target, self._side)
        is_sideways = rows == _rows_advanced(variant, move.origin, self._side)
        if 0 < (to_go := variant.size - 1 - rows) <= 2 and not is_sideways:
            yield f"brings the man within {'a step' if to_go == 1 else 'two steps'} of a king"
        if backed := self._backed_up():
            yield f"backs up {_piece(self._after, backed)}"
        if rows > variant.size / 2 - 0.5 >= rows - 1 and not is_sideways:
            yield f"takes a post in {self._side.opponent}'s half"
        if _off_centre(variant, move.target) < _off_centre(variant, move.origin):
            yield "moves towards the centre"
        if is_sideways:
            yield "steps sideways, and so spends no tempo"
        if rows <= 1 + variant.orthogonal:
            yield "brings up a man from the back"

    def _backed_up(self) -> int | None:
        """A piece in front of the one that moved, which can no longer be jumped onto that square."""
        variant, pieces = self._board.variant, self._after.pieces()
        (file, rank), ahead = variant.coordinates(self._move.target), 1 if self._side is Color.WHITE else -1
        for across in (0,) if variant.orthogonal else (-1, 1):
            front, beyond = (variant.square_at(file + across * steps, rank + ahead * steps) for steps in (1, 2))
            is_own = [square in pieces and pieces[square].color is self._side for square in (front or 0, beyond or 0)]
            if beyond and is_own == [True, False]:
                return front
        return None

    def _trap(self) -> str:
        """The other move that looks best at a glance, if a shot refutes it."""
        others = [move for move in self._board.legal_moves if move != self._move]
        natural = self._engine.search(self._board, depth=1, multipv=1, searchmoves=others).pv[0]
        after = _after(self._board, natural)
        shot = None if natural.is_capture else self._shot(after, -self._best.score.value)
        if shot is None:
            return ""
        return f"; the natural {move_text(self._board, natural)} allows {move_text(after, shot[0])}, which {shot[1]}"

    def _comparison(self) -> str:
        best, second = self._best.score.expected, self._second.score.expected
        if self._second.move == self._move:
            return ""
        other = move_text(self._board, self._second.move)
        if best - second < _CLEARLY_WORSE:
            return f"; {other} is about as good"
        return f"; it expects {best:.0%}, and the next best, {other}, {second:.0%}"
