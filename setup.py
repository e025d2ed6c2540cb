"""Compiles every .pyx under src/. CROWNHEAD_BUILD=checked adds bounds checks; =sanitized adds ASan and UBSan too."""

import os
import sysconfig
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

SOURCE = Path("src")
BUILD = os.environ.get("CROWNHEAD_BUILD", "release")
SANITIZERS = {
    "release": [],
    "checked": ["-fsanitize=bounds,shift,signed-integer-overflow", "-fsanitize-undefined-trap-on-error"],
    "sanitized": ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-g"],
}
if BUILD not in SANITIZERS:
    raise SystemExit(f"CROWNHEAD_BUILD must be one of {', '.join(SANITIZERS)}, not {BUILD!r}")
CHECKED = BUILD != "release"

PLATFORM = sysconfig.get_platform()
GENERATOR = SOURCE / "engine/_bitboard.pyx"

# These are compiled again for wider instruction sets, and engine._platform.processor picks among them at run time.
WIDENED = [SOURCE / "engine" / name for name in ("_moves/perft/breadth.pyx", "_network/forward.pyx", "learn/_fit.pyx")]
WIDENED_TO_AVX2 = [SOURCE / "engine/endgame/building" / name for name in ("_captures.pyx", "_steps.pyx")]
X86_64_V2 = ["-msse4.2", "-mpopcnt"]  # spelled so that older compilers know it
AVX2 = ["-mavx2", "-mbmi", "-mbmi2", "-mfma"]
AVX512 = [*AVX2, "-mavx512f", "-mavx512bw", "-mavx512vl", "-mavx512vnni", "-mprefer-vector-width=512"]


def for_x86(flags: list[str]) -> list[str]:
    """A universal build on macOS compiles each file for ARM too, which refuses them."""
    return [word for flag in flags for word in ["-Xarch_x86_64"] * PLATFORM.endswith("universal2") + [flag]]


if PLATFORM.startswith("win"):
    FLAGS, WIDER = ["/O2"], {"_avx2": ["/arch:AVX2"]} if PLATFORM == "win-amd64" else {}
else:
    FLAGS, WIDER = ["-O1" if CHECKED else "-O3", "-g0", "-fno-wrapv", "-fno-math-errno", "-fno-trapping-math"], {}
    FLAGS += SANITIZERS[BUILD]
    if BUILD == "checked":  # A thread may have a stack of only 64 KB.
        FLAGS.append("-Werror=frame-larger-than=12288")
    if PLATFORM.startswith("mingw"):  # GCC does not align the stack there for wide vectors.
        FLAGS += ["-DMS_WIN64", "-Wa,-muse-unaligned-vector-move"]
    if PLATFORM.endswith(("x86_64", "universal2")):
        FLAGS, WIDER = FLAGS + for_x86(X86_64_V2), {"_avx2": for_x86(AVX2), "_avx512": for_x86(AVX512)}
# A position that is written as one vector and read back word by word stalls the move generator.
SCALAR = [] if PLATFORM.startswith("win") else ["-fno-tree-vectorize", "-fno-tree-slp-vectorize"]
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
}


class BuildOnEveryCore(build_ext):
    """Each core takes a module from Cython to machine code, so that none waits for the slowest translation."""

    def build_extensions(self) -> None:
        self.parallel = min(os.cpu_count() or 1, len(self.extensions))
        with ProcessPoolExecutor(self.parallel, get_context("spawn")) as self.translators:
            super().build_extensions()

    def build_extension(self, module: Extension) -> None:
        options = {"include_path": [str(SOURCE)], "quiet": True, "compiler_directives": DIRECTIVES}
        folder = f"build/{BUILD}/cython/{module.name}"
        (translated,) = self.translators.submit(cythonize, [module], build_dir=folder, **options).result()
        module.sources, module.depends = translated.sources, translated.depends
        super().build_extension(module)


def extension(path: Path, suffix: str, flags: list[str]) -> Extension:
    return Extension(
        ".".join(path.relative_to(SOURCE).with_suffix("").parts) + suffix,
        [path.as_posix()],
        include_dirs=["src/engine"],
        define_macros=[("CROWNHEAD_CHECKED", str(int(CHECKED)))],
        extra_compile_args=FLAGS + flags + SCALAR * (path == GENERATOR),
        extra_link_args=SANITIZERS[BUILD],
    )


if __name__ == "__main__":  # The translators import this file.
    slowest_first = sorted(SOURCE.rglob("*.pyx"), key=lambda path: (path != GENERATOR, -path.stat().st_size))
    setup(
        ext_modules=[
            extension(path, suffix, flags)
            for path in slowest_first
            for suffix, flags in ({"": []} | WIDER).items()
            if not suffix or path in WIDENED or (suffix == "_avx2" and path in WIDENED_TO_AVX2)
        ],
        cmdclass={"build_ext": BuildOnEveryCore},
        options={"build": {"build_base": f"build/{BUILD}"}},
    )
