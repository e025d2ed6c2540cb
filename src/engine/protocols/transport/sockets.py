"""TCP connections."""

import selectors
import socket
import threading
from collections.abc import Callable
from contextlib import suppress

MAX_CONNECTIONS = 16
_CONNECT_SECONDS = 10.0
_SIGNAL_POLL_SECONDS = 0.5


def _tuned(connection: socket.socket) -> socket.socket:
    connection.settimeout(None)
    with suppress(OSError):  # The peer may be gone already, which the first read reports.
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    return connection


def connect(host: str, port: int) -> socket.socket:
    try:
        return _tuned(socket.create_connection((host, port), _CONNECT_SECONDS))
    except (OSError, UnicodeError) as error:
        raise OSError(f"cannot connect to {host} port {port}: {getattr(error, 'strerror', None) or error}") from None


def listen(host: str, port: int) -> socket.socket:
    """Port 0 is any free one."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise OSError(f"cannot listen on {host} port {port}: {cause}") from None


def receive(connection: socket.socket, size: int) -> bytes:
    """Like `recv`, but Ctrl-C ends it on Windows too."""
    with selectors.DefaultSelector() as selector:
        selector.register(connection, selectors.EVENT_READ)
        while not selector.select(_SIGNAL_POLL_SECONDS):
            pass
    return connection.recv(size)


def serve_forever(listener: socket.socket, handle: Callable[[socket.socket], object]) -> None:
    """Each connection gets a thread, so a peer that falls silent keeps nobody else out."""
    places = threading.BoundedSemaphore(MAX_CONNECTIONS)

    def attend(connection: socket.socket) -> None:
        try:
            with connection:
                handle(connection)
        finally:
            places.release()

    listener.settimeout(_SIGNAL_POLL_SECONDS)  # Windows cannot interrupt an endless wait.
    while True:
        with suppress(TimeoutError, ConnectionError):
            connection, _ = listener.accept()
            if places.acquire(blocking=False):
                threading.Thread(target=attend, args=(_tuned(connection),), daemon=True).start()
            else:
                connection.close()
