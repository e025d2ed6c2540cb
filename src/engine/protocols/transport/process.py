"""An engine's process."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress

from engine.errors import quoted
from engine.protocols.errors import EngineRefusedError
from engine.protocols.transport.channel import Channel, Tap, abridged
from engine.protocols.transport.framing import CHUNK_BYTES, Splitter
from engine.protocols.transport.tether import POPEN_OPTIONS, Tether

_KEPT_ERROR_BYTES = 4000
_KEPT_ERROR_LINES = 10
_EXIT_SECONDS = 0.5
_PROGRAM_SUFFIXES = (".exe", ".com", ".bat", ".cmd", "") if sys.platform == "win32" else ("",)


def locate(program: str, directory: str | None) -> str:
    """A path is looked for in the engine's folder and then in ours; a bare name in that folder and then on PATH."""
    program, directory = os.path.expanduser(program), directory and os.path.expanduser(directory)
    for folder in (directory, os.curdir if os.path.dirname(program) else None):
        for suffix in _PROGRAM_SUFFIXES:
            if folder and os.path.isfile(path := os.path.join(folder, program + suffix)):
                return os.path.abspath(path)
    return os.path.abspath(found) if (found := shutil.which(program)) else program


def _arguments(command: Sequence[str], directory: str | None) -> list[str]:
    """The most words that name an existing file are the program, since its path may hold spaces."""
    for words in range(len(command), 1, -1):
        if os.path.isfile(program := locate(" ".join(command[:words]), directory)):
            return [program, *command[words:]]
    return [locate(command[0], directory), *command[1:]]


class EngineProcess:
    """With `talks`, the protocol runs over `channel`. Without, all that it prints counts as standard error."""

    def __init__(
        self, command: Sequence[str], directory: str | None, *, talks: bool = True, tap: Tap | None = None
    ) -> None:
        directory = directory and os.path.expanduser(directory)
        if directory and not os.path.isdir(directory):
            raise EngineRefusedError(f"cannot start: there is no folder {quoted(directory, 200)}")
        self._tether = Tether()
        try:
            self._process = subprocess.Popen(
                _arguments(command, directory),
                cwd=directory,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE if talks else subprocess.STDOUT,
                bufsize=0,
                **POPEN_OPTIONS,
            )
        except (OSError, ValueError) as error:
            self._tether.cut()
            cause = error.strerror if isinstance(error, OSError) else error
            raise EngineRefusedError(f"cannot start {quoted(command[0], 200)}: {cause}") from None
        self._tether.attach(self._process.pid)
        self._alive = threading.Lock()  # taken for good by the first call to `kill`
        self._errors, self._tap = b"", tap
        self._drainer = threading.Thread(target=self._drain, name="crownhead-stderr", daemon=True)
        self._drainer.start()
        assert self._process.stdout and self._process.stdin
        self.channel = Channel(self._process.stdout, self._process.stdin, tap=tap) if talks else None

    @property
    def error_lines(self) -> tuple[str, ...]:
        lines = [line for line in self._errors.decode("utf-8", "replace").splitlines() if line.strip()]
        return tuple(f"! {abridged(line)}" for line in lines[-_KEPT_ERROR_LINES:])

    def ending(self, patience: float = _EXIT_SECONDS) -> str | None:
        """How the process ended, or None if it is still running after so many seconds."""
        try:
            status = self._process.wait(patience)
        except subprocess.TimeoutExpired:
            return None
        return f"exited with status {status}" if status >= 0 else f"died of a signal: {signal.strsignal(-status)}"

    def close_input(self) -> None:
        """Only once the engine has answered all that was sent."""
        assert self._process.stdin
        self._process.stdin.close()

    def kill(self) -> None:
        """Ends the process and its descendants. Any thread may call it, any number of times."""
        if not self._alive.acquire(blocking=False):
            return
        self._tether.cut()
        self._process.kill()
        self._process.wait()
        if self.channel:
            self.channel.close()
        else:
            self.close_input()
        self._drainer.join(_EXIT_SECONDS)

    def _drain(self) -> None:
        pipe = self._process.stderr or self._process.stdout
        assert pipe
        splitter = Splitter()
        with suppress(OSError), pipe:
            while chunk := pipe.read(CHUNK_BYTES):
                self._errors = (self._errors + chunk[-_KEPT_ERROR_BYTES:])[-_KEPT_ERROR_BYTES:]
                if self._tap:
                    for line in splitter.feed(chunk):
                        self._tap("!", line.decode("utf-8", "replace").rstrip())
