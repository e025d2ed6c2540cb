"""What the rules alone answer."""

import random
from typing import Annotated

from msgspec import Meta, Struct

from engine import pdn
from engine._support.checks import check_range
from engine.board import Board
from engine.notation import refusal_reason
from engine.web.hops import Json, choices
from engine.web.requests import Line
from engine.web.trees import describe_tree
from engine.web.work.records import Side, color_of

_QUESTION_PLIES = 30


class Route(Line):
    route: Annotated[list[int], Meta(max_length=64)] | None = None


class Question(Struct):
    variant: str
    side: Side


class RuleRoutes:
    def line(self, body: Line) -> Json:
        """The tree of moves that are not stored."""
        return describe_tree(pdn.Game.from_board(body.board()))

    def choices(self, body: Route) -> Json:
        """The squares that may follow a route, or if there are none the rule that forbids it."""
        board = body.board()
        route = [check_range("a square", square, 1, board.variant.squares) for square in body.route or ()]
        if not route:
            raise ValueError("route must start with the square of a piece")
        found = choices(board, route)
        return {"choices": found, "refusal": "" if found else refusal_reason(board, board.pieces(), route)}

    def question(self, body: Question) -> Json:
        """For learning the notation: a position of a random game in which that side has a choice, and one move."""
        while True:
            board = Board(body.variant)
            for _ in range(random.randrange(_QUESTION_PLIES)):
                if moves := board.legal_moves:
                    board.push(random.choice(moves))
            if board.turn is color_of(body.side) and len(board.legal_moves) > 1 and not board.is_game_over():
                board = board.without_history()
                board.push(random.choice(board.legal_moves))
                return describe_tree(pdn.Game.from_board(board))
