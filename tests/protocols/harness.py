"""Ways to talk to our own servers, and to start scripted engines."""

import queue
import shlex
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from support import CROWNHEAD

PATIENCE = 60


def spec_for(*command, extra=""):
    return f"cmd={shlex.quote(shlex.join(map(str, command)))} {extra}"


def ours(protocol, extra=""):
    return spec_for(*CROWNHEAD, protocol, *(["--port", "{port}"] if protocol == "dxp" else []), extra=extra)


def scripted(behaviour, *arguments, extra=""):
    return spec_for(sys.executable, "-S", Path(__file__).with_name("scripted.py"), behaviour, *arguments, extra=extra)


def run_script(make_server, *lines):
    """All that a server says to the lines and the end of its input."""
    output = []
    make_server(output.append).serve(line if isinstance(line, bytes) else line.encode() for line in lines)
    return b"".join(output).decode().splitlines()


def starting(word, lines):
    return [line for line in lines if line.startswith(word)]


class Session:
    """A server in a thread."""

    def __init__(self, make_server):
        self._input, self._output = queue.Queue(), queue.Queue()
        server = make_server(lambda data: [self._output.put(line) for line in data.decode().splitlines()])
        self._thread = threading.Thread(target=server.serve, args=(iter(self._input.get, None),), daemon=True)
        self._thread.start()

    def send(self, *lines):
        for line in lines:
            self._input.put(line if isinstance(line, bytes) else line.encode())

    def until(self, word):
        """The lines up to and including the first that starts with the word."""
        lines = [self._output.get(timeout=PATIENCE)]
        while not lines[-1].startswith(word):
            lines.append(self._output.get(timeout=PATIENCE))
        return lines

    def close(self):
        self.send("quit")
        self._thread.join(PATIENCE)
        assert not self._thread.is_alive()


@contextmanager
def dxp_server(*arguments):
    """The port of a `crownhead dxp`, which must write nothing to standard error."""
    command = [*CROWNHEAD, "dxp", "--port", "0", "--option", "Hash=1", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            banner = process.stdout.readline()
            assert banner.startswith("Listening on 127.0.0.1 port ")
            threading.Thread(target=process.stdout.read, daemon=True).start()
            yield int(banner.split()[-1])
        finally:
            process.kill()
        assert process.stderr.read() == ""


class DxpPeer:
    def __init__(self, connection):
        self.socket, self._buffer = connection, b""
        connection.settimeout(PATIENCE)

    @classmethod
    def to(cls, port):
        return cls(socket.create_connection(("127.0.0.1", port)))

    def send(self, *messages):
        self.socket.sendall(b"".join((each if isinstance(each, bytes) else each.encode()) + b"\0" for each in messages))

    def receive(self):
        while b"\0" not in self._buffer:
            chunk = self.socket.recv(4096)
            assert chunk, "the engine hung up"
            self._buffer += chunk
        message, _, self._buffer = self._buffer.partition(b"\0")
        return message.decode("latin-1")


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
