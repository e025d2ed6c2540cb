"""Drilling one's mistakes. An exercise searches by itself, for a fixed number of nodes."""

import time

from msgspec import Struct

from engine.web import views
from engine.web.hops import Json, describe_move
from engine.web.requests import Nothing, Offset
from engine.web.work.drills import Drill
from engine.web.work.records import line_key
from engine.web.work.store import Store


class Mistake(Struct):
    revision: str
    ply: Offset


class Asked(Struct):
    variant: str
    fen: str


class Answer(Asked):
    move: str
    helped: bool = False  # by a hint, or by a wrong answer before it


def _describe(drill: Drill) -> Json:
    return {"variant": drill.variant, "fen": drill.fen, "played": drill.played}


class DrillRoutes:
    def __init__(self, store: Store) -> None:
        self._shelf, self._drills = store.shelf, store.drills

    def drills(self, body: Nothing) -> Json:
        """Those that are `due`, and when the `next` of the others is."""
        drills, now = self._drills.all(), time.time()
        later = next((drill.due for drill in drills if drill.due > now), None)
        return {"due": [_describe(drill) for drill in drills if drill.due <= now], "next": later}

    def retry(self, body: Mistake) -> Json:
        """Makes a drill of a mistake that a review has found."""
        game = self._shelf.find(body.revision).revision.record.original().game
        review = self._shelf.review(line_key(game)) or []
        if body.ply >= len(review) or not review[body.ply].better:
            raise ValueError("the review has found no mistake there")
        board, node = list(game.walk())[body.ply]
        return _describe(self._drills.add(board, node.move, review[body.ply]))

    def reveal(self, body: Asked) -> Json:
        exercise = self._drills.find(body.variant, body.fen).exercise()
        return views.describe_hint(exercise.board, exercise.solution())

    def answer(self, body: Answer) -> Json:
        drill = self._drills.find(body.variant, body.fen)
        is_right, reason, punishment = drill.exercise().judge(body.move)
        self._drills.note_answer(drill, is_right=is_right, is_helped=body.helped)
        return {"isRight": is_right, "reason": f"It {reason}.", "reply": punishment and describe_move(punishment)}
