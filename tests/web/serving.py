"""Servers for tests, all on free loopback ports."""

import re
import socket
import subprocess
import threading
from contextlib import contextmanager

import httpx
import uvicorn
from support import CROWNHEAD

from engine.web.app import Settings, create_app
from engine.web.searches import MAX_SEARCHES, Searches


@contextmanager
def serving(*options):
    """The process of `crownhead serve`, and its address."""
    command = [*CROWNHEAD, "serve", *["--port", "0"] * ("--port" not in options), "--no-browser", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield process, re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.kill()


@contextmanager
def serving_in_thread(searches=MAX_SEARCHES, **settings):
    """The address. A `host` setting changes which Host headers pass, and not where the server listens."""
    app = create_app(Settings(**settings), Searches(searches))
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="off", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        finally:
            server.should_exit = True
            thread.join(30)


def ask_for_a_move(url):
    """The status of a request that needs a place among the searches, but hardly any time."""
    return httpx.post(f"{url}api/move", json={"level": "beginner"}, timeout=60, trust_env=False).status_code


def finds_room(url):
    return any(ask_for_a_move(url) == 200 for _ in range(15))
