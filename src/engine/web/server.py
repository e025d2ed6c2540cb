"""Runs the application under uvicorn."""

import socket
from contextlib import suppress

import uvicorn

from engine.web.app import App

_GRACE_SECONDS = 3


class _Server(uvicorn.Server):
    def __init__(self, app: App) -> None:
        self._app = app
        super().__init__(
            uvicorn.Config(app, log_level="error", lifespan="off", ws="none", timeout_graceful_shutdown=_GRACE_SECONDS)
        )

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._app.stop_work()
        await super().shutdown(sockets)


def serve(app: App, listener: socket.socket) -> None:
    """Answers on the socket until Ctrl-C."""
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each answer's body waits 40 ms for an ACK.
    with suppress(KeyboardInterrupt):
        _Server(app).run([listener])
