"""Runs `crownhead serve` as a user would."""

import re
import subprocess
from contextlib import contextmanager

import httpx
from support import CROWNHEAD


@contextmanager
def serving(*options):
    """The process and its address."""
    command = [*CROWNHEAD, "serve", "--port", "0", "--no-browser", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield process, re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.kill()


def ask_for_a_move(url):
    """The status of a request that needs a place among the searches, but hardly any time."""
    return httpx.post(f"{url}api/move", json={"level": "beginner"}, timeout=60, trust_env=False).status_code


def finds_room(url):
    return any(ask_for_a_move(url) == 200 for _ in range(15))
