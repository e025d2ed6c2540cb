"""A game's text, kept up to date move by move at both ends of a protocol rather than worked out for each search."""

from collections.abc import Callable

from engine._board import Move
from engine.board import Board
from engine.errors import MoveError


class HistoryWriter:
    def __init__(self, write_position: Callable[[Board], str], write_move: Callable[[Move], str]) -> None:
        self._write_position, self._write_move = write_position, write_move
        self._written: Board | None = None
        self._position = ""
        self._texts: list[str] = []

    def write(self, board: Board) -> tuple[str, str]:
        """The set-up position, and the moves since then with spaces between them."""
        if self._written is None or (moves := board.moves_since(self._written)) is None:
            self._position, self._texts, moves = self._write_position(board.root()), [], board.move_stack
        self._texts += map(self._write_move, moves)
        self._written = board.copy()
        return self._position, " ".join(self._texts)


class HistoryReader:
    def __init__(self) -> None:
        self._start: object = None
        self._moves = ""
        self._board: Board | None = None

    def read(
        self, start: object, set_up: Callable[[], Board], moves: str, parse_move: Callable[[Board, str], Move]
    ) -> Board:
        """A new board after `moves`. Equal values of `start` promise equal results from `set_up`."""
        moves = moves.strip() + " "
        if self._board is not None and start == self._start and moves.startswith(self._moves):
            board, unplayed = self._board.copy(), moves[len(self._moves) :]
        else:
            board, unplayed = set_up(), moves
        for text in unplayed.split():
            try:
                board.push(parse_move(board, text))
            except MoveError as error:
                raise MoveError(f"ply {board.ply + 1} of the moves: {error}") from None
        self._start, self._moves, self._board = start, moves, board
        return board
