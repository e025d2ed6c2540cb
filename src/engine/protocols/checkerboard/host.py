"""The process in which a CheckerBoard engine's DLL lives (host.c), so that a crash is only its."""

import os
import shutil
import struct
import sys
import time
from pathlib import Path

from engine.errors import quoted
from engine.protocols.checkerboard.binaries import HOST, find_binary
from engine.protocols.errors import EngineRefusedError
from engine.protocols.transport.channel import Channel, Tap
from engine.protocols.transport.process import EngineProcess

_BITS = {0x8664: 64, 0x14C: 32}  # by the machine in a DLL's header


def _bits_of(dll: Path) -> int:
    try:
        with dll.open("rb") as file:
            magic, header = struct.unpack("<2s58xI", file.read(64))
            file.seek(header)
            signature, machine = struct.unpack("<4sH", file.read(6))
    except OSError as error:
        raise EngineRefusedError(f"cannot start {quoted(str(dll), 200)}: {error.strerror}") from None
    except struct.error:
        magic = b""
    if magic != b"MZ" or signature != b"PE\0\0" or machine not in _BITS:
        raise EngineRefusedError(f"cannot start {quoted(str(dll), 200)}: it is not a Windows DLL for x86")
    return _BITS[machine]


def _host_command(dll: Path) -> list[str]:
    bits = _bits_of(dll)
    try:
        command = [str(find_binary(HOST, bits)), str(dll)]
    except ValueError as error:
        raise EngineRefusedError(f"cannot start: {error}") from None
    if sys.platform != "win32":
        if not shutil.which("wine"):
            raise EngineRefusedError("cannot start: away from Windows a CheckerBoard engine needs wine on PATH")
        command = ["env", f"WINEDEBUG={os.environ.get('WINEDEBUG', '-all')}", "wine", *command]
    return command


def start_host(dll: Path, directory: str, tap: Tap | None = None) -> EngineProcess:
    return EngineProcess(_host_command(dll), directory, tap=tap)


def ask_engine(channel: Channel, command: str, timeout: float) -> str | None:
    """The engine's reply to one of CheckerBoard's commands, or None if it does not know it."""
    channel.send(f"command {command}")
    word, _, rest = channel.receive(time.perf_counter() + timeout).partition(" ")
    if word == "refused":
        raise EngineRefusedError(f"cannot start: {rest}")
    handled, _, reply = rest.partition(" ")
    return None if handled == "0" or reply == "?" else reply
