"""Runs searches for requests: a few at a time, and only while someone waits for the answer."""

import asyncio
import json
from collections.abc import Callable, Mapping

from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from engine.search import Engine
from engine.web.hops import Json

MAX_SEARCHES = 4
_HASH_MB = 64
_PATIENCE_SECONDS = 1.0  # long enough for a search that was just abandoned to give up its place

Report = Callable[[Json], None]
Job = Callable[[Engine, Report], Json]


class Searches:
    """The searches in progress. Each has an engine of its own, so that no tab's table or level reaches another."""

    def __init__(self, limit: int = MAX_SEARCHES) -> None:
        self._limit = limit
        self._places = asyncio.Semaphore(limit)
        self._engines: set[Engine] = set()

    def stop_all(self) -> None:
        for player in list(self._engines):
            player.stop()

    async def run(self, job: Job, options: Mapping[str, object], receive: Receive, send: Send) -> None:
        """Sends a line of JSON for each of the job's reports, and a last one for its result."""
        try:
            await asyncio.wait_for(self._places.acquire(), _PATIENCE_SECONDS)
        except asyncio.TimeoutError:
            raise HTTPException(429, f"the server is busy with {self._limit} other searches: try again") from None
        try:
            with Engine(hash_mb=_HASH_MB, **options) as player:  # type: ignore[arg-type]
                self._engines.add(player)
                try:
                    await _stream(job, player, receive, send)
                finally:
                    self._engines.remove(player)
        finally:
            self._places.release()


async def _stream(job: Job, player: Engine, receive: Receive, send: Send) -> None:
    loop, reports = asyncio.get_running_loop(), asyncio.Queue[Json | None]()

    def report(message: Json) -> None:
        loop.call_soon_threadsafe(reports.put_nowait, message)

    async def close_when_abandoned() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        await asyncio.to_thread(player.close)  # A job of several searches fails at its next one.

    work = asyncio.ensure_future(asyncio.to_thread(lambda: report(job(player, report))))
    work.add_done_callback(lambda _: reports.put_nowait(None))
    watcher = asyncio.ensure_future(close_when_abandoned())
    try:
        message = await reports.get()
        if message is None and not watcher.done():
            work.result()  # It failed before any report, so the status can still say so.
        await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", b"application/jsonl")]})
        while message is not None:
            await _send_line(send, message)
            message = await reports.get()
        if error := work.exception():
            await _send_line(send, {"error": str(error)})
        await send({"type": "http.response.body"})
    finally:
        watcher.cancel()


async def _send_line(send: Send, message: Json) -> None:
    await send({"type": "http.response.body", "body": json.dumps(message).encode() + b"\n", "more_body": True})
    await asyncio.sleep(0)  # Or a backlog would be written before the server hears that the tab has gone.


class SearchResponse(Response):
    """What a route returns to have a job run with an engine of these options."""

    def __init__(self, searches: Searches, job: Job, **options: object) -> None:
        super().__init__()
        self._searches, self._job, self._options = searches, job, options

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._searches.run(self._job, self._options, receive, send)
