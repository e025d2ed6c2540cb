"""The plug-in and the host as Windows binaries. Windows downloads bring them along; elsewhere MinGW builds them."""

import shutil
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path
from typing import NamedTuple

from engine._support.paths import data_home, replacing
from engine._support.version import __version__
from engine.protocols.checkerboard.layout import variants_in_c

_HERE = Path(__file__).parent
_COMPILERS = {64: "x86_64-w64-mingw32-gcc", 32: "i686-w64-mingw32-gcc"}
_DEBIAN_PACKAGES = {64: "gcc-mingw-w64-x86-64", 32: "gcc-mingw-w64-i686"}
_FLAGS = ("-std=gnu11", "-O2", "-s", "-static", "-Wall", "-Wno-format-truncation", "-D_WIN32_WINNT=0x0601")


class Binary(NamedTuple):
    stem: str
    suffix: str
    sources: tuple[str, ...]
    flags: tuple[str, ...]

    def name(self, bits: int) -> str:
        return f"{self.stem}{bits}{self.suffix}"


# CheckerBoard looks for its functions under their undecorated names.
PLUGIN = Binary("plugin", ".dll", ("plugin.c", "child.c", "notation.c", "movelist.c"), ("-shared", "-Wl,--kill-at"))
HOST = Binary("host", ".exe", ("host.c",), ("-municode", "-Wl,--stack,16777216"))


def compile_binary(binary: Binary, bits: int, target: Path) -> None:
    compiler = shutil.which(_COMPILERS[bits])
    if compiler is None:
        raise ValueError(
            f"this copy of Crownhead has no {binary.name(bits)}, and no {_COMPILERS[bits]} is on PATH to build it: "
            f"use the Windows download, or install MinGW (Debian's {_DEBIAN_PACKAGES[bits]})"
        )
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, target.name)
        Path(folder, "variants.inc").write_text(variants_in_c(), encoding="ascii")
        options = [*_FLAGS, *binary.flags, f'-DCROWNHEAD_VERSION="{__version__}"', "-I", folder, "-o", str(output)]
        done = subprocess.run([compiler, *binary.sources, *options], cwd=_HERE, capture_output=True, errors="replace")
        if done.returncode:
            raise ValueError(f"{compiler} could not build {binary.name(bits)}: {done.stderr[-400:]}")
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target) as file:
            file.write(output.read_bytes())


def find_binary(binary: Binary, bits: int) -> Path:
    if (shipped := _HERE / binary.name(bits)).is_file():
        return shipped
    sources = b"".join(path.read_bytes() for path in sorted(_HERE.glob("*.[ch]"))) + variants_in_c().encode()
    built = data_home() / "checkerboard" / f"{__version__}-{zlib.crc32(sources):08x}" / binary.name(bits)
    if not built.is_file():
        compile_binary(binary, bits, built)
    return built


if __name__ == "__main__":  # for the builds that bring them along
    for each in (PLUGIN, HOST):
        for width in _COMPILERS:
            compile_binary(each, width, Path(sys.argv[1], each.name(width)))
