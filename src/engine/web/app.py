"""Puts the application together: the page's files, the routes, and what a refusal looks like."""

import asyncio
import inspect
import mimetypes
from collections.abc import Callable
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from engine.errors import IllegalMoveError
from engine.web.builds import Builds
from engine.web.explorer import Explorer
from engine.web.guard import Guard, json_response
from engine.web.hops import Json
from engine.web.requests import read_json
from engine.web.routes.drills import DrillRoutes
from engine.web.routes.games import GameRoutes
from engine.web.routes.rules import RuleRoutes
from engine.web.routes.searching import SearchRoutes
from engine.web.routes.server import ServerRoutes
from engine.web.searches import Searches
from engine.web.settings import Settings
from engine.web.work.shelf import NotFoundError
from engine.web.work.store import Store

_STATIC = Path(__file__).parent / "static"
_STATUSES = {NotFoundError: 404, OSError: 503, ValueError: 400, ClientDisconnect: 400}


def _route(name: str, method: Callable[[Any], Json | Response]) -> Route:
    kind = inspect.signature(method).parameters["body"].annotation

    async def endpoint(request: Request) -> Response:
        answer = await asyncio.to_thread(method, await read_json(request, kind))
        return answer if isinstance(answer, Response) else json_response(answer)

    return Route(f"/{name}", endpoint, methods=["POST"])


def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return json_response({"error": error.detail}, error.status_code)
    status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    return json_response({"error": error.reason if isinstance(error, IllegalMoveError) else str(error)}, status)


class App(Starlette):
    def __init__(self, settings: Settings, searches: Searches) -> None:
        # Some Windows registries call .js plain text, and a browser then refuses the modules.
        for media_type, suffix in (("text/javascript", ".js"), ("text/css", ".css"), ("image/svg+xml", ".svg")):
            mimetypes.add_type(media_type, suffix)
        self._searches, self._builds, self._store = searches, Builds(), Store()
        self._explorer = Explorer(self._store.shelf, settings.collections)
        groups = (
            ServerRoutes(settings, self._store.shelf, self._builds),
            RuleRoutes(),
            GameRoutes(settings, self._store, self._explorer),
            SearchRoutes(settings, self._store, searches),
            DrillRoutes(self._store),
        )
        methods = (member for group in groups for member in inspect.getmembers(group, inspect.ismethod))
        api = [_route(name, method) for name, method in methods if not name.startswith("_")]
        super().__init__(
            routes=[Mount("/api", routes=api), Mount("/", StaticFiles(directory=_STATIC, html=True))],
            middleware=[Middleware(Guard, host=settings.host, key=settings.key)],
            exception_handlers=dict.fromkeys((HTTPException, *_STATUSES), _refusal),
        )

    def stop_work(self) -> None:
        """Or Ctrl-C would wait for an analysis or a build to end."""
        self._searches.stop_all()
        self._builds.stop()

    def close(self) -> None:
        self._explorer.close()
        self._store.close()
