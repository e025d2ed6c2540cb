"""Says what a quiet move does for the position, in a beginner's words. All of it is read off the board."""

from collections.abc import Iterator, Sequence

from engine._board import Move
from engine.board import Board, after
from engine.coach.tally import must_capture
from engine.pdn.writer import move_text
from engine.pieces import Color

_FEW_MOVES = 2


def passed(board: Board) -> Board:
    """As if the other side were to move."""
    return Board.from_bitboards(board.variant, board.turn.opponent, *board.bitboards)


def piece(board: Board, square: int) -> str:
    return f"the {'king' if board.pieces()[square].king else 'man'} on {board.variant.square_names[square]}"


def _free_captures(board: Board) -> list[Move]:
    """Those that have no recapture."""
    return [move for move in board.legal_moves if move.is_capture and not must_capture(after(board, move))]


def _safe_moves(board: Board) -> list[Move]:
    return [move for move in board.legal_moves if not _free_captures(after(board, move))]


class Placement:
    """Of a line's first move, which is a step that leaves the other side no capture."""

    def __init__(self, board: Board, pv: Sequence[Move]) -> None:
        move, self._reply = pv[0], pv[1:2]
        self._board, self._move, self._after = board, move, after(board, move)
        self._variant, self._side, self._pieces = board.variant, board.turn, self._after.pieces()
        self._ahead = 1 if board.turn is Color.WHITE else -1
        self._advances = self._row(move.target) > self._row(move.origin)

    def __str__(self) -> str:
        is_king = self._pieces[self._move.target].king
        features = (self._of_a_king,) if is_king else (self._progress, self._support, self._restraint, self._direction)
        return next(text for feature in (self._attack, self._squeeze, *features) for text in feature())

    def _row(self, square: int) -> int:
        """From 0, at the mover's edge."""
        rank = self._variant.coordinates(square)[1]
        return rank if self._side is Color.WHITE else self._variant.size - 1 - rank

    def _off_centre(self, square: int, axis: int = 0) -> float:
        return abs(self._variant.coordinates(square)[axis] - (self._variant.size - 1) / 2)

    def _beside(self, across: int, forward: int) -> int | None:
        """The square so far from the one moved to."""
        file, rank = self._variant.coordinates(self._move.target)
        return self._variant.square_at(file + across, rank + forward * self._ahead)

    def _is_own(self, square: int | None) -> bool:
        return square in self._pieces and self._pieces[square].color is self._side

    def _attack(self) -> Iterator[str]:
        for capture in _free_captures(passed(self._after)):
            if capture.origin == self._move.target:
                yield f"attacks {piece(self._after, capture.captured[0])}"

    def _squeeze(self) -> Iterator[str]:
        other, before, left = self._side.opponent, passed(self._board), _safe_moves(self._after)
        is_attack = must_capture(before) or must_capture(passed(self._after))
        if is_attack or not len(left) <= _FEW_MOVES < len(_safe_moves(before)):
            return
        if not left:
            yield f"hems {other} in: each of {other}'s moves now leaves a piece to be taken"
        if set(self._reply) <= set(left):
            safe = " or ".join(move_text(self._after, move) for move in left)
            yield f"hems {other} in: any move but {safe} now leaves a piece to be taken"

    def _of_a_king(self) -> Iterator[str]:
        origin, target = self._move.origin, self._move.target
        if sum(self._off_centre(target, axis) - self._off_centre(origin, axis) for axis in (0, 1)) < 0:
            yield "brings the king nearer the centre"
        yield from self._restraint()
        if men := self._board.material[2 * self._side]:
            stay = "man can stay where it is" if men == 1 else "men can stay where they are"
            yield f"moves the king, so that the {stay}"
        yield "keeps the king where it cannot be taken"

    def _progress(self) -> Iterator[str]:
        to_go = self._variant.size - 1 - self._row(self._move.target)
        if self._advances and 0 < to_go <= 2:
            yield f"brings the man within {'a step' if to_go == 1 else 'two steps'} of the king row"

    def _support(self) -> Iterator[str]:
        """A piece cannot be jumped onto a square that is taken."""
        for across in (0,) if self._variant.orthogonal else (-1, 1):
            front, beyond = self._beside(across, 1), self._beside(2 * across, 2)
            if front and self._is_own(front) and beyond and not self._is_own(beyond):
                name = self._variant.square_names[beyond]
                yield f"backs up {piece(self._after, front)}, so that it cannot be jumped from {name}"
        neighbours = [self._beside(across, 0) for across in (-1, 1) if self._variant.orthogonal]
        friends = [square for square in neighbours if square and self._is_own(square)]
        if len(friends) == 2:
            left, right = (self._variant.square_names[square] for square in friends)
            yield f"fills the gap between {left} and {right}, so that no enemy piece can step between them"
        if friends:
            yield f"puts the man beside {piece(self._after, friends[0])}, so that neither can be jumped sideways"

    def _restraint(self) -> Iterator[str]:
        """A man's step that was safe, and now puts its piece where the moved one takes it with no recapture."""
        before = passed(self._board)
        for step in () if must_capture(before) else _safe_moves(before):
            is_tempting = not self._board.pieces()[step.origin].king and all(
                step.target != each.target for each in self._reply
            )
            if is_tempting and step in self._after.legal_moves:
                takes = _free_captures(after(self._after, step))
                if any(each.origin == self._move.target and step.target in each.captured for each in takes):
                    name = self._variant.square_names[step.target]
                    yield f"guards {name}: if {piece(self._after, step.origin)} goes there, it can be taken"

    def _direction(self) -> Iterator[str]:
        origin, target, half = self._move.origin, self._move.target, self._variant.size // 2
        if self._advances and self._row(target) == half:
            yield f"gains ground in {self._side.opponent}'s half of the board"
        if not self._advances:
            yield from self._sideways()
        if self._row(origin) <= self._variant.orthogonal:
            yield "brings a man from the back into play"
        if self._off_centre(target) < min(self._off_centre(origin), half / 2):
            yield "moves the man towards the centre"
        if self._off_centre(target) == half - 0.5 and not self._variant.captures_orthogonally:
            yield f"puts the man on the edge, where it cannot be jumped{' sideways' * self._variant.orthogonal}"
        yield f"is a safe step forward: {self._side.opponent} has nothing to take in reply"

    def _sideways(self) -> Iterator[str]:
        file = (self._beside(0, steps) for steps in range(1, self._variant.size))
        ahead = next((square for square in file if square in self._pieces), None)
        if ahead is None:
            yield "moves the man to a file where nothing stands between it and the king row"
        elif not self._is_own(ahead) and not self._pieces[ahead].king:
            yield f"puts the man in the path of {piece(self._after, ahead)}"
        yield "is a waiting move, which saves the man's steps forward for later"
