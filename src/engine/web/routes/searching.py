"""What takes a search. No request can change how long one takes."""

from dataclasses import replace
from itertools import count

import msgspec
from msgspec import Struct
from starlette.responses import Response

from engine import coach, pdn
from engine._alphabeta.worker import MAX_LINES
from engine.board import Board, after
from engine.coach.review import judge_game
from engine.results import SearchResult
from engine.search import Engine, Limits
from engine.search.levels import DEFAULT_OPPONENT
from engine.search.options import find_option
from engine.solver import solve
from engine.solver.attempts import rule_on, set_task
from engine.web import views
from engine.web.builds import offer_for
from engine.web.hops import Json, describe_move
from engine.web.requests import Line, Moves
from engine.web.searches import Job, Report, Searches, SearchResponse
from engine.web.settings import Settings
from engine.web.trees import describe_tree
from engine.web.work.records import color_of, line_key
from engine.web.work.store import Store
from engine.web.work.verdicts import verdict_of

# Each in times the time for a move.
_ANALYSING = 20
_REVIEWING = 0.05
_JUDGING = 1 / 8  # The coach makes up to four searches, and the player is waiting.
_RULING = 1.5
_SOLVING = 4
_LINES = 3


class Reply(Line):
    level: str | None = None


class OfGame(Struct):
    revision: str


class Attempt(OfGame):
    moves: Moves = []
    helped: bool = False


class SearchRoutes:
    def __init__(self, settings: Settings, store: Store, searches: Searches) -> None:
        self._settings, self._shelf, self._drills, self._searches = settings, store.shelf, store.drills, searches

    def move(self, body: Reply) -> Response:
        level = find_option("level").parse(DEFAULT_OPPONENT if body.level is None else body.level)
        board = body.playable_board()

        def job(player: Engine, report: Report) -> Json:
            return describe_move(player.search(board, self._limits(1), in_game=True).pv[0])

        return self._search(board, job, level=level, book=True)

    def hint(self, body: Line) -> Response:
        board = body.playable_board()
        return self._search(
            board, lambda player, _: views.describe_hint(board, coach.hint(player, board, self._limits(1)))
        )

    def judge(self, body: Line) -> Response:
        """The `warning` that the last move deserves, if any. That also makes it a drill."""
        board = body.board()
        if not board.move_stack:
            raise ValueError("there is no move to judge")
        move = board.pop()

        def job(player: Engine, report: Report) -> Json:
            judgement = coach.judge_move(player, board, move, self._limits(_JUDGING))
            if not judgement.deserves_a_warning:
                return {"warning": None}
            verdict = verdict_of(coach.JudgedMove(board, 1, judgement), in_play=True)
            self._drills.add(board, move, verdict)
            return {"warning": msgspec.to_builtins(verdict)}

        return self._search(board, job)

    def analyse(self, body: Line) -> Response:
        """Where tables hold the position, the last report has every move. Where they could, each has the `offer`."""
        board = body.playable_board()
        offer = {"offer": offer_for(board)}

        def job(player: Engine, report: Report) -> Json:
            limits = self._limits(_ANALYSING)

            def on_info(so_far: SearchResult) -> None:
                report(views.describe_analysis(board, so_far) | offer)

            result = player.search(board, limits, multipv=_LINES, on_info=on_info)
            if result.endgame_hits and player.has_table_for(board):
                return views.describe_analysis(board, player.search(board, limits, multipv=MAX_LINES), is_exact=True)
            return views.describe_analysis(board, result) | offer

        return self._search(board, job)

    def review(self, body: OfGame) -> Response:
        """Reports how many moves are `done`, and stores the verdicts. The person's own mistakes become drills."""
        record = self._shelf.find(body.revision).revision.record
        game = record.original().game
        game.nodes = [replace(node, variations=()) for node in game.nodes]

        def job(player: Engine, report: Report) -> Json:
            done = count(1)
            judged = judge_game(player, game, self._limits(_REVIEWING), lambda move: report({"done": next(done)}))
            verdicts = [verdict_of(move) for move in judged]
            with self._shelf.transaction():
                self._shelf.keep_review(line_key(game), verdicts)
                for move, verdict in zip(judged, verdicts, strict=True):
                    if verdict.better and record.play and move.board.turn is color_of(record.play.human):
                        self._drills.add(move.board, move.judgement.move, verdict)
            return {"isFinished": True}

        return self._search(game.board(), job)

    def attempt(self, body: Attempt) -> Response:
        """The ruling on the last move of an attempt at a problem, and the defence."""
        stored = self._shelf.find(body.revision)
        problem = stored.revision.record.original().game
        board = Line(problem.variant.name, problem.board().fen(), body.moves).board()

        def job(player: Engine, report: Report) -> Json:
            verdict, reason, reply = rule_on(player, problem, board, self._limits(_RULING))
            if verdict == "solved" and not body.helped:
                self._shelf.mark_solved(stored.game)
            return {"verdict": verdict, "reason": reason, "reply": reply and describe_move(reply)}

        return self._search(board, job)

    def solution(self, body: OfGame) -> Response:
        """Of a problem that comes without one: the engine's line, and the solver's `value` if that is proven."""
        problem = self._shelf.find(body.revision).revision.record.original().game
        board, (solver, aim) = problem.board(), set_task(problem)

        def job(player: Engine, report: Report) -> Json:
            found = solve(player, board, self._limits(_SOLVING))
            line = next(iter(found.keys or found.lines), None)
            value = (
                found.value if board.turn is solver else {"win": "loss", "loss": "win"}.get(found.value, found.value)
            )
            game = pdn.Game.from_board(after(board.without_history(), *(line.pv if line else ())))
            return {"tree": describe_tree(game), "value": value if found.proven else None, "aim": aim}

        return self._search(board, job)

    def _limits(self, times: float) -> Limits:
        return Limits(self._settings.movetime * times)

    def _search(self, board: Board, job: Job, **options: object) -> Response:
        return SearchResponse(self._searches, job, variant=board.variant, threads=self._settings.threads, **options)
