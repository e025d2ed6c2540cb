"""Puts the plug-in among CheckerBoard's engines."""

import sys
from pathlib import Path

from engine._support.paths import replacing
from engine.protocols.checkerboard.binaries import PLUGIN, find_binary
from engine.protocols.checkerboard.layout import PLAYABLE, plugin_name

SETTINGS = "crownhead.ini"


def engines_folder(folder: Path) -> Path:
    """CheckerBoard's own folder stands for the `engines` in it."""
    inner = (path for path in folder.iterdir() if path.name.lower() == "engines" and path.is_dir())
    return next(inner, folder)


def copy_plugins(folder: Path, widths: tuple[int, ...] = (64, 32)) -> list[Path]:
    binaries = {bits: find_binary(PLUGIN, bits).read_bytes() for bits in widths}
    copies = {folder / plugin_name(variant, bits): binaries[bits] for bits in widths for variant in PLAYABLE}
    for path, binary in copies.items():
        with replacing(path) as file:
            file.write(binary)
    return list(copies)


def point_at_engine(folder: Path, program: Path | None) -> Path:
    """Tells the plug-ins in a folder which program to start: this very Crownhead, unless another is named."""
    arguments = "uci" if program or getattr(sys, "frozen", False) else "-m engine uci"
    path = str(program.absolute() if program else sys.executable)
    if sys.platform != "win32":
        path = "Z:" + path.replace("/", "\\")  # where wine shows this system's files
    with replacing(folder / SETTINGS) as file:  # Windows reads any path only from UTF-16.
        file.write(f"[engine]\r\nprogram={path}\r\narguments={arguments}\r\n".encode("utf-16"))
    return folder / SETTINGS
