"""Keeps our options out of the settings that a CheckerBoard engine saves for its user.

Such an engine saves each `set` at once, and reads what is saved by its first move. So as soon as it has started,
another copy of it puts the user's values back. The first keeps ours in memory, and it no longer matters how it ends.
"""

import json
import os
import time
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from engine._support.locks import try_lock
from engine._support.paths import data_home, replacing
from engine.protocols.checkerboard.host import ask_engine, start_host
from engine.protocols.errors import EngineError, EngineRefusedError

_POLL_SECONDS = 0.02
_QUIT_SECONDS = 1.0


class UserSettings(NamedTuple):
    dll: str
    directory: str
    values: dict[str, str]


def _note_path() -> Path:
    """Each of wine's prefixes has a registry of its own."""
    prefix = os.fsencode(os.environ.get("WINEPREFIX", ""))
    return data_home() / "checkerboard" / f"settings-{zlib.crc32(prefix):08x}.json"


def _set_in_a_new_copy(settings: UserSettings, timeout: float) -> None:
    host = start_host(Path(settings.dll), settings.directory)
    try:
        assert host.channel
        for name, value in settings.values.items():
            ask_engine(host.channel, f"set {name} {value}", timeout)
        for name, value in settings.values.items():
            if ask_engine(host.channel, f"get {name}", timeout) != value:
                raise EngineRefusedError(f"refused {name}")
        host.channel.send("quit")
        host.ending(_QUIT_SECONDS)
    finally:
        host.kill()


def _put_back(settings: UserSettings, timeout: float) -> None:
    try:
        _set_in_a_new_copy(settings, timeout)
    except EngineError as error:
        commands = ", ".join(f"set {name} {value}" for name, value in settings.values.items())
        raise EngineRefusedError(
            f"cannot start: the settings of {settings.dll} could not be put back, as it {error}. "
            f"Send it these under Engine > Command in CheckerBoard: {commands}"
        ) from None
    _note_path().unlink(missing_ok=True)


def _finish_earlier_run(timeout: float) -> None:
    """A run that was killed while it started an engine has left its note."""
    try:
        settings = UserSettings(**json.loads(_note_path().read_bytes()))
    except (OSError, ValueError, TypeError):
        return
    try:
        _put_back(settings, timeout)
    except EngineError:
        _note_path().unlink()  # One broken engine must not bar the others for good.
        if os.path.exists(settings.dll):
            raise


@contextmanager
def starting_alone(timeout: float) -> Iterator[None]:
    """Engines start one at a time, so that none reads another's options as the user's. Two DLLs may share settings."""
    path = _note_path().with_suffix(".lock")
    with ExitStack() as stack:
        with suppress(OSError):  # Where nothing can be written, `putting_back` lets nothing be changed.
            path.parent.mkdir(parents=True, exist_ok=True)
            file = stack.enter_context(path.open("ab"))
            while not try_lock(file):
                time.sleep(_POLL_SECONDS)
        _finish_earlier_run(timeout)
        yield


@contextmanager
def putting_back(settings: UserSettings, timeout: float) -> Iterator[None]:
    """For use within `starting_alone`, around all that may change these settings."""
    if not settings.values:
        yield
        return
    try:
        with replacing(_note_path()) as file:
            file.write(json.dumps(settings._asdict()).encode())
    except OSError as error:
        raise EngineRefusedError(f"cannot start: its settings cannot be noted, to put them back: {error}") from None
    try:
        yield
    finally:
        with ThreadPoolExecutor(1) as thread:  # where Ctrl-C does not reach
            thread.submit(_put_back, settings, timeout).result()
