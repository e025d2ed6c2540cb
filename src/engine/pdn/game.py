"""The game tree. A line is a list of nodes, and a node holds the lines that could have replaced its move.

A path names a node: `(4,)` is the main line's fifth, `(4, 0, 2)` the third in that one's first variation, and `()` the
start of the game.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any, NamedTuple

from engine._board import Move
from engine.board import Board
from engine.pdn.tags import first_movers_lead, player_name
from engine.pieces import Color
from engine.variants import AMERICAN, Variant

TreePath = tuple[int, ...]

FORCED = 7  # the numeric annotation glyph
_COMMAND = re.compile(r"\[%(\w+)([^\[\]]*)\]")
_READING = re.compile(r"([wWbB]?)([\d:.]+)")  # one time, or both sides' as in w1:29:46 B1:29:40
_TIME = re.compile(r"(?:(\d{1,6}):)?(\d{1,6}):(\d{1,2}(?:\.\d+)?)")


@contextmanager
def taking_back(board: Board) -> Iterator[None]:
    """Cheaper than a copy, which takes longer the longer the game is."""
    ply = board.ply
    try:
        yield
    finally:
        while board.ply > ply:
            board.pop()


class Problem(NamedTuple):
    """Something wrong in a file, and where."""

    file: str
    line: int
    game: int  # counted from 1
    message: str
    move: str = ""  # as written
    legal_moves: tuple[str, ...] = ()  # that could have been played instead

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: game {self.game}: {self.message}"


@dataclass(slots=True)
class Node:
    """A move and what is written after it."""

    move: Move
    mark: str = ""  # such as "!", "??" or "(?)"
    nags: tuple[int, ...] = ()
    comment: str = ""
    variations: tuple["Variation", ...] = ()  # alternatives to this move
    setup: str | None = None  # a FEN that replaces the position after this move

    @property
    def commands(self) -> dict[str, str]:
        """The comment's embedded commands, such as `[%clk 0:01:30]`."""
        return {name: value.strip() for name, value in _COMMAND.findall(self.comment)}

    @property
    def remark(self) -> str:
        """The comment without its commands."""
        return " ".join(_COMMAND.sub("", self.comment).split())

    @property
    def has_notes(self) -> bool:
        return bool(self.mark or self.nags or self.comment or self.variations)

    def set_command(self, name: str, value: str) -> None:
        """It goes first in the comment, in place of any other of that name."""
        rest = _COMMAND.sub(lambda found: "" if found[1] == name else found[0], self.comment)
        self.comment = f"[%{name} {value}] {rest.strip()}".rstrip()

    @property
    def clock(self) -> float | None:
        """The seconds left on the mover's clock."""
        commands = self.commands
        readings = _READING.findall(f"{commands.get('clk', '')} {commands.get('clock', '')}")
        time = _TIME.fullmatch(next((time for side, time in readings if side.lower() in "wb"[self.move.color]), ""))
        return None if time is None else 3600 * int(time[1] or 0) + 60 * int(time[2]) + float(time[3])

    def play(self, board: Board) -> Board:
        """Pushes the move, and returns the board that the line goes on with: a new one after a set-up."""
        board.push(self.move)
        return Board(board.variant, self.setup) if self.setup else board


def _positions(nodes: Iterable[Node], board: Board, number: int) -> Iterator[tuple[Board, int]]:
    board = board.copy()
    for node in nodes:
        yield board.copy(), number
        number += board.turn is not board.variant.first_mover
        board = node.play(board)
    yield board, number


def numbered(nodes: Sequence[Node], board: Board, number: int) -> Iterator[tuple[Board, int, Node]]:
    """Each node of a line, with a copy of the position before it and its move's number."""
    return ((*place, node) for node, place in zip(nodes, _positions(nodes, board, number), strict=False))


@dataclass(slots=True)
class Variation:
    nodes: list[Node] = field(default_factory=list)
    comment: str = ""  # before the first move
    afterword: str = ""  # the comment after the closing parenthesis
    setup: str | None = None  # a FEN to start from, in place of the position before the move that it replaces

    @contextmanager
    def played_from(self, board: Board) -> Iterator[Board]:
        """The board to play the line on. Moves pushed on `board` are taken back at the end."""
        with taking_back(board):
            yield Board(board.variant, self.setup) if self.setup else board

    def starts_with(self, *moves: Move) -> bool:
        """From the position in which it branches off."""
        return not self.setup and tuple(node.move for node in self.nodes[: len(moves)]) == moves


def _going_on_from(last: Node, line: Variation) -> Variation:
    """PDN can branch only at a move, so a variation that goes on from the end of a line repeats its last move."""
    return line if line.setup else replace(line, nodes=[Node(last.move, setup=last.setup), *line.nodes])


def _joined(*comments: str) -> str:
    return " ".join(filter(None, comments))


@dataclass(slots=True)
class Game:
    """A game's tags and main line. It starts from the FEN tag, if there is one."""

    variant: Variant = AMERICAN
    tags: dict[str, str] = field(default_factory=dict)
    nodes: list[Node] = field(default_factory=list)
    comment: str = ""  # before the first move
    first_number: int = 1  # of the first move
    inferred: bool = field(default=False, compare=False)  # neither a tag nor the caller named the variant
    errors: list[Problem] = field(default_factory=list, compare=False)
    warnings: list[Problem] = field(default_factory=list, compare=False)  # these leave the main line whole
    guessed: bool = field(default=False, compare=False)  # who won rests on a mere guess at who moves first

    def __setstate__(self, state: tuple[None, dict[str, Any]]) -> None:
        """A stored pickle may lack the newer fields."""
        Game.__init__(self, **state[1])

    @classmethod
    def from_board(cls, board: Board, tags: Mapping[str, str] | None = None) -> "Game":
        """The moves that led to the board's position."""
        game = cls(board.variant, dict(tags or {}), [Node(move) for move in board.move_stack])
        root = board.root()
        if root != Board(board.variant) or "FEN" in game.tags:
            game.tags["FEN"] = root.fen()
        return game

    @property
    def moves(self) -> list[Move]:
        return [node.move for node in self.nodes]

    @property
    def moves_before_setup(self) -> list[Move]:
        """As far as they can be played one after another from the first position."""
        return self.moves[: next((ply for ply, node in enumerate(self.nodes, 1) if node.setup), None)]

    @property
    def white_lead(self) -> int | None:
        """By the Result tag: 1 if White won, -1 if Black did, 0 for a draw, and otherwise None."""
        lead = first_movers_lead(self.tags.get("Result", ""))
        return lead if lead is None or self.variant.first_mover is Color.WHITE else -lead

    def board(self) -> Board:
        """The position before the first move. Raises FenError for a game whose FEN was refused."""
        return Board(self.variant, self.tags.get("FEN") or None)

    def end_board(self) -> Board:
        """The position after the main line."""
        board = self.board()
        for node in self.nodes:
            board = node.play(board)
        return board

    def walk(self) -> Iterator[tuple[Board, Node]]:
        """Each node of the main line with the position before it."""
        return ((board, node) for board, _, node in numbered(self.nodes, self.board(), self.first_number))

    def positions(self) -> Iterator[tuple[Board, int]]:
        """Of the main line, the first and the last included, each with the number of the move to be made."""
        return _positions(self.nodes, self.board(), self.first_number)

    def player(self, color: Color) -> str:
        """The name in the tags, or the colour's."""
        return player_name(self.tags, color, self.variant)

    def end_path(self) -> TreePath:
        """Of the main line's last move."""
        return (len(self.nodes) - 1,) if self.nodes else ()

    def node_at(self, path: Sequence[int]) -> Node:
        return self._lines_to(path)[-1].nodes[path[-1]]

    def board_at(self, path: Sequence[int]) -> Board:
        """The position after that node's move."""
        board = self.board()
        for depth, line in enumerate(self._lines_to(path) if path else ()):
            if isinstance(line, Variation) and line.setup:
                board = Board(self.variant, line.setup)
            for node in line.nodes[: path[2 * depth] + (2 * depth + 1 == len(path))]:
                board = node.play(board)
        return board

    def add_move(self, path: Sequence[int], move: Move | str, *, extend: bool = True) -> TreePath:
        """Plays a move after that node, and returns its path. One that the tree has already is only followed.

        At the end of the main line it continues the game, or without `extend` it begins a variation.
        """
        move = self.board_at(path).parse_move(move)
        nodes, stem, index = (self._lines_to(path)[-1].nodes, path[:-1], path[-1] + 1) if path else (self.nodes, (), 0)
        if index == len(nodes) and (extend or stem or not nodes):
            nodes.append(Node(move))
        if index < len(nodes) and nodes[index].move == move:
            return (*stem, index)
        host = nodes[min(index, len(nodes) - 1)]
        new = Variation([Node(move)]) if index < len(nodes) else _going_on_from(host, Variation([Node(move)]))
        moves = [node.move for node in new.nodes]
        number = next((at for at, line in enumerate(host.variations) if line.starts_with(*moves)), len(host.variations))
        host.variations += (new,) * (number == len(host.variations))
        return (*stem, min(index, len(nodes) - 1), number, len(moves) - 1)

    def promote(self, path: Sequence[int]) -> TreePath:
        """The node's variation changes places with the line that it branches from. Returns the node's new path."""
        *parents, chosen = self._lines_to(path)
        if not isinstance(chosen, Variation):
            raise ValueError("that move is in the main line already")
        if chosen.setup:
            raise ValueError("that variation starts from a position of its own")
        line, index = parents[-1], path[-3]
        replaced, first, before = line.nodes[index:], chosen.nodes[0], line.nodes[index - 1] if index else line
        others = tuple(each for each in replaced[0].variations if each is not chosen)
        replaced[0].variations = ()
        before.comment = _joined(before.comment, chosen.comment)
        chosen.nodes[-1].comment = _joined(chosen.nodes[-1].comment, chosen.afterword)
        if len(replaced) == 1 and replaced[0].move == first.move:
            first.mark, first.nags = replaced[0].mark or first.mark, replaced[0].nags + first.nags
            first.comment = _joined(replaced[0].comment, first.comment)
        else:
            others = (Variation(replaced), *others)
        first.variations = others + first.variations
        line.nodes[index:] = chosen.nodes
        return (*path[:-3], index + path[-1])

    def correct(self, path: Sequence[int]) -> TreePath:
        """Promotes a variation of one move, and goes on with the moves that followed the one which it replaces.

        The old line stays a variation unless it has all been carried over.
        """
        if len(path) < 3 or len(self._lines_to(path)[-1].nodes) > 1:
            raise ValueError("only a variation of one move can correct another")
        old = self._lines_to(path)[-2].nodes[path[-3] :]
        path = self.promote(path)
        board, nodes, kept = self.board_at(path), self._lines_to(path)[-1].nodes, 0
        for node in takewhile(lambda node: not node.setup and board.is_legal(str(node.move)), old[1:]):
            nodes.append(replace(node, move=board.push(str(node.move)), variations=()))
            kept += 1
        if kept == len(old) - 1 and not old[0].has_notes and not any(node.variations for node in old):
            nodes[path[-1]].variations = tuple(each for each in nodes[path[-1]].variations if each.nodes != old)
        return path

    def delete(self, path: Sequence[int]) -> TreePath:
        """Removes the node and the rest of its line, and returns the path of the move before it.

        Its alternatives stay variations. Those of the game's first move go with it, since no move could hold them.
        """
        *parents, line = self._lines_to(path)
        stem, index = tuple(path[:-1]), path[-1]
        alternatives = line.nodes[index].variations
        del line.nodes[index:]
        if index:
            line.nodes[-1].variations += tuple(_going_on_from(line.nodes[-1], each) for each in alternatives)
        if not isinstance(line, Variation):
            return (index - 1,) if index else ()
        host, number = parents[-1].nodes[stem[-2]], stem[-1]
        only_repeats = index == 1 and line.starts_with(host.move) and not (line.nodes[0].has_notes or line.comment)
        if index and not only_repeats:
            return (*stem, index - 1)
        heirs = () if index else tuple(replace(each, setup=each.setup or line.setup) for each in alternatives)
        host.variations = (*host.variations[:number], *heirs, *host.variations[number + 1 :])
        return stem[:-1] if index else _before(stem[:-1])

    def _lines_to(self, path: Sequence[int]) -> list["Game | Variation"]:
        """From the main line to the node's own."""
        lines: list[Game | Variation] = [self]
        with suppress(IndexError):
            for index, number in zip(path[::2], path[1::2], strict=False):
                lines.append(lines[-1].nodes[index].variations[number])
            if len(path) % 2 and min(path) >= 0 and path[-1] < len(lines[-1].nodes):
                return lines
        raise ValueError(f"the game has no move at {tuple(path)}")


def _before(path: TreePath) -> TreePath:
    """Of the move that leads to the position in which that node's is played."""
    return (*path[:-1], path[-1] - 1) if path[-1] else path[:-2] and _before(path[:-2])
