"""Runs the application under uvicorn."""

import socket
from contextlib import suppress

import uvicorn

from engine.web.app import Settings, create_app
from engine.web.searches import Searches

_GRACE_SECONDS = 3


class _Server(uvicorn.Server):
    def __init__(self, settings: Settings) -> None:
        self._searches = Searches()
        app = create_app(settings, self._searches)
        super().__init__(
            uvicorn.Config(app, log_level="error", lifespan="off", ws="none", timeout_graceful_shutdown=_GRACE_SECONDS)
        )

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._searches.stop_all()  # Or Ctrl-C would wait for the analysis to end.
        await super().shutdown(sockets)


def serve(settings: Settings, listener: socket.socket) -> None:
    """Answers on the socket until Ctrl-C."""
    with suppress(KeyboardInterrupt):
        _Server(settings).run([listener])
