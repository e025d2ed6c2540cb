"""The routes. The server keeps no games: each request carries the one it is about."""

import asyncio
import mimetypes
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from engine import coach, pdn
from engine._support.checks import check_range
from engine.board import Board
from engine.coach.review import judge_game
from engine.search import Engine, Limits
from engine.search.levels import DEFAULT_OPPONENT, LEVELS
from engine.search.options import find_option
from engine.variants import DEFAULT_VARIANT, VARIANTS, Variant, get_variant
from engine.web import trees, views
from engine.web.explorer import Explorer
from engine.web.guard import Guard, json_response, read_body
from engine.web.hops import Json, choices, describe_move
from engine.web.requests import (
    MAX_FILE_BYTES,
    ChoicesBody,
    DrillBody,
    ExploreBody,
    ExportBody,
    GameBody,
    MoveBody,
    read_json,
)
from engine.web.searches import Job, Report, Searches, SearchResponse

if TYPE_CHECKING:
    from engine.library import Collection

ANALYSIS_MOVETIMES = 20  # how much longer than for a move the engine studies a position
_REVIEWING_SHARE = 0.05
_JUDGING_SHARE = 1 / 8  # of the time for a move; the coach makes up to four searches, and the player is waiting
_LINES = 3
_STATIC = Path(__file__).parent / "static"


class Settings(NamedTuple):
    variant: Variant | None = None
    level: str | None = None
    movetime: float = 1.0
    threads: int = 1
    host: str = "127.0.0.1"
    collections: Sequence["Collection"] = ()


async def _game(request: Request) -> Response:
    body = await read_json(request, GameBody)
    return json_response(await asyncio.to_thread(lambda: views.describe_game(body.game())))


async def _choices(request: Request) -> Response:
    body = await read_json(request, ChoicesBody)
    board = await asyncio.to_thread(body.board)
    squares = board.variant.squares
    route = [check_range("a square", square, 1, squares) for square in body.route or ()]
    if not route:
        raise ValueError("route must start with the square of a piece")
    return json_response(await asyncio.to_thread(choices, board, route))


def _named_variant(request: Request) -> Variant | None:
    return get_variant(named) if (named := request.query_params.get("variant")) else None


async def _open(request: Request) -> Response:
    """The body is a file's bytes, or pasted text."""
    fallback = get_variant(request.query_params.get("fallback", DEFAULT_VARIANT))
    data, encoding = await read_body(request, MAX_FILE_BYTES), request.query_params.get("encoding") or None
    return json_response(await asyncio.to_thread(trees.open_file, data, _named_variant(request), fallback, encoding))


async def _tree(request: Request) -> Response:
    body = await read_json(request, trees.TextBody, MAX_FILE_BYTES)
    return json_response(await asyncio.to_thread(trees.describe_tree, body))


async def _write(request: Request) -> Response:
    body = await read_json(request, trees.TreeBody, MAX_FILE_BYTES)
    return json_response({"pdn": await asyncio.to_thread(lambda: pdn.write_game(trees.game_of(body)))})


async def _export(request: Request) -> Response:
    body = await read_json(request, ExportBody)
    return json_response({"pdn": await asyncio.to_thread(lambda: pdn.write_game(body.record()))})


async def _playable_board(body: GameBody) -> Board:
    board = await asyncio.to_thread(body.board)
    if not board.legal_moves:
        raise ValueError("the game is over: there is no legal move")
    return board


class _EngineRoutes:
    """The routes that depend on the settings. No request can change how long a search takes."""

    def __init__(self, settings: Settings, searches: Searches) -> None:
        self._settings, self._searches, self._explorer = settings, searches, Explorer(settings.collections)

    def _search(self, board: Board, job: Job, **options: object) -> Response:
        return SearchResponse(self._searches, job, variant=board.variant, threads=self._settings.threads, **options)

    async def setup(self, request: Request) -> Response:
        variant, level = self._settings.variant, self._settings.level
        return json_response(
            {
                "variants": [views.describe_variant(each) for each in VARIANTS.values()],
                "levels": [{"name": each.name, "description": each.description} for each in LEVELS.values()],
                "variant": (variant or DEFAULT_VARIANT).name,
                "level": level or DEFAULT_OPPONENT,
                "collections": sum(map(len, self._settings.collections)),
                "asked": {"variant": variant is not None, "level": level is not None},
            }
        )

    async def move(self, request: Request) -> Response:
        body = await read_json(request, MoveBody)
        level = find_option("level").parse(DEFAULT_OPPONENT if body.level is None else body.level)
        board = await _playable_board(body)

        def job(player: Engine, report: Report) -> Json:
            return describe_move(player.search(board, movetime=self._settings.movetime, in_game=True).pv[0])

        return self._search(board, job, level=level, book=True)

    async def hint(self, request: Request) -> Response:
        board = await _playable_board(await read_json(request, GameBody))

        def job(player: Engine, report: Report) -> Json:
            return views.describe_hint(board, coach.hint(player, board, movetime=self._settings.movetime))

        return self._search(board, job)

    async def drill(self, request: Request) -> Response:
        """The verdict on an answer, or with none the solution."""
        body = await read_json(request, DrillBody)
        exercise = await asyncio.to_thread(body.exercise)

        def job(player: Engine, report: Report) -> Json:
            if body.answer is None:
                return views.describe_hint(exercise.board, exercise.solution())
            return views.describe_answer(exercise.judge(body.answer))

        return self._search(exercise.board, job)

    async def judge(self, request: Request) -> Response:
        """The verdict on the game's last move."""
        board = await asyncio.to_thread((await read_json(request, GameBody)).board)
        if not board.move_stack:
            raise ValueError("there is no move to judge")
        move = board.pop()

        def job(player: Engine, report: Report) -> Json:
            judgement = coach.judge_move(player, board, move, movetime=self._settings.movetime * _JUDGING_SHARE)
            return views.describe_judgement(board, judgement)

        return self._search(board, job)

    async def review(self, request: Request) -> Response:
        """Reports how many moves are `done`, and last of all the verdict on each."""
        game = await asyncio.to_thread((await read_json(request, GameBody)).game)
        limits = Limits(self._settings.movetime * _REVIEWING_SHARE)

        def job(player: Engine, report: Report) -> Json:
            done = count(1)
            judged = judge_game(player, game, limits, lambda move: report({"done": next(done)}))
            return {"moves": [views.describe_judgement(move.board, move.judgement, move.is_slip) for move in judged]}

        return self._search(game.board(), job)

    async def collect(self, request: Request) -> Response:
        data = await read_body(request, 2 * MAX_FILE_BYTES)  # It may have grown in UTF-8.
        return json_response({"opened": await asyncio.to_thread(self._explorer.collect, data, _named_variant(request))})

    async def explore(self, request: Request) -> Response:
        body = await read_json(request, ExploreBody)
        return json_response(await asyncio.to_thread(lambda: self._explorer.explore(body.board(), body.opened)))

    async def analyse(self, request: Request) -> Response:
        board = await _playable_board(await read_json(request, GameBody))

        def job(player: Engine, report: Report) -> Json:
            result = player.search(
                board,
                movetime=self._settings.movetime * ANALYSIS_MOVETIMES,
                multipv=_LINES,
                on_info=lambda so_far: report(views.describe_analysis(board, so_far)),
            )
            return views.describe_analysis(board, result)

        return self._search(board, job)


def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return json_response({"error": error.detail}, error.status_code)
    return json_response({"error": str(error)}, 400)


def create_app(settings: Settings, searches: Searches) -> Starlette:
    # Some Windows registries call .js plain text, and a browser then refuses the modules.
    for media_type, suffix in (("text/javascript", ".js"), ("text/css", ".css"), ("image/svg+xml", ".svg")):
        mimetypes.add_type(media_type, suffix)
    engine = _EngineRoutes(settings, searches)
    posts = (
        *(_game, _choices, _export, _open, _tree, _write),
        *(engine.move, engine.hint, engine.judge, engine.analyse, engine.review, engine.drill),
        *(engine.collect, engine.explore),
    )
    api = [Route(f"/{post.__name__.lstrip('_')}", post, methods=["POST"]) for post in posts]
    return Starlette(
        routes=[
            Mount("/api", routes=[Route("/setup", engine.setup), *api]),
            Mount("/", StaticFiles(directory=_STATIC, html=True)),
        ],
        middleware=[Middleware(Guard, host=settings.host)],
        exception_handlers=dict.fromkeys((HTTPException, ValueError, OSError, ClientDisconnect), _refusal),
    )
