"""Servers for tests, all on free loopback ports."""

import json
import re
import socket
import subprocess
import threading
from base64 import b64encode
from contextlib import contextmanager

import httpx
import uvicorn
from support import CROWNHEAD

from engine.web.app import App
from engine.web.searches import MAX_SEARCHES, Searches
from engine.web.settings import Settings
from engine.web.work.shelf import new_id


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
    app = App(Settings(**settings), Searches(searches))
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="off", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        finally:
            app.stop_work()
            server.should_exit = True
            thread.join(30)
            app.close()


class Client(httpx.Client):
    def ask(self, route, /, **body):
        """The answer, or a search's last report."""
        response = self.post(f"/api/{route}", json=body)
        assert response.status_code == 200, response.text
        return json.loads(response.text.splitlines()[-1])

    def refusal(self, route, **body):
        response = self.post(f"/api/{route}", json=body)
        assert response.status_code != 200
        return response.json()["error"]

    def change(self, game, kind, tab="a", **edit):
        return self.ask("change", id=new_id(), tab=tab, bases=[game["revision"]], edit={"kind": kind, **edit})

    def saved(self, game, whole=True):
        return self.ask("save", id=game["id"], whole=whole)["pdn"]

    def works(self, search=""):
        return [row["title"] for row in self.ask("works", search=search)["rows"]]


@contextmanager
def client_of(**settings):
    with serving_in_thread(**settings) as url, Client(base_url=url, timeout=60, trust_env=False) as client:
        yield client


def files(**contents):
    return [{"name": f"{name}.pdn", "data": b64encode(data).decode()} for name, data in contents.items()]


def ask_for_a_move(url):
    """The status of a request that needs a place among the searches, but hardly any time."""
    return httpx.post(f"{url}api/move", json={"level": "beginner"}, timeout=60, trust_env=False).status_code


def finds_room(url):
    return any(ask_for_a_move(url) == 200 for _ in range(15))
