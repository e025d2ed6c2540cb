"""Compiles every .pyx under src/. CROWNHEAD_BUILD=checked adds bounds checks; =sanitized adds ASan and UBSan too."""

import multiprocessing
import os
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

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

# These are compiled again for wider instruction sets, and engine._platform.processor picks among them at run time.
WIDENED = [SOURCE / "engine" / name for name in ("_breadth.pyx", "_network/forward.pyx", "learn/_fit.pyx")]
AVX2 = ["-mavx2", "-mbmi", "-mbmi2", "-mfma"]
AVX512 = [*AVX2, "-mavx512f", "-mavx512bw", "-mavx512vl", "-mavx512vnni", "-mprefer-vector-width=512"]
if PLATFORM.startswith("win"):
    FLAGS, WIDER = ["/O2"], {"_avx2": ["/arch:AVX2"]} if PLATFORM == "win-amd64" else {}
else:
    FLAGS, WIDER = ["-O2" if CHECKED else "-O3", "-g0", "-fno-wrapv", "-fno-math-errno", "-fno-trapping-math"], {}
    FLAGS += SANITIZERS[BUILD]
    if BUILD == "checked":  # A thread may have a stack of only 64 KB.
        FLAGS.append("-Werror=frame-larger-than=12288")
    if PLATFORM.startswith("mingw"):  # GCC does not align the stack there for wide vectors.
        FLAGS += ["-DMS_WIN64", "-Wa,-muse-unaligned-vector-move"]
    if PLATFORM.endswith("x86_64"):  # x86-64-v2, spelled so that older compilers know it
        FLAGS, WIDER = [*FLAGS, "-msse4.2", "-mpopcnt"], {"_avx2": AVX2, "_avx512": AVX512}
# A position that is written as one vector and read back word by word stalls the move generator.
SCALAR = [] if PLATFORM.startswith("win") else ["-fno-tree-vectorize", "-fno-tree-slp-vectorize"]
# A worker that is not forked would run this file again.
CYTHON_WORKERS = os.cpu_count() if multiprocessing.get_start_method() == "fork" else 0


def extensions(paths: list[Path], suffix: str, flags: list[str]) -> list[Extension]:
    return cythonize(
        [
            Extension(
                ".".join(path.relative_to(SOURCE).with_suffix("").parts) + suffix,
                [path.as_posix()],
                include_dirs=["src/engine"],
                define_macros=[("CROWNHEAD_CHECKED", str(int(CHECKED)))],
                extra_compile_args=FLAGS + flags + SCALAR * (path.stem == "_bitboard"),
                extra_link_args=SANITIZERS[BUILD],
            )
            for path in paths
        ],
        build_dir=f"build/cython-{BUILD}{suffix}",
        include_path=[str(SOURCE)],
        quiet=True,
        nthreads=CYTHON_WORKERS,
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
        },
    )


modules = extensions(sorted(SOURCE.rglob("*.pyx")), "", [])
for suffix, flags in WIDER.items():
    modules += extensions(WIDENED, suffix, flags)
setup(
    ext_modules=modules,
    options={"build": {"build_base": f"build/{BUILD}"}, "build_ext": {"parallel": os.cpu_count()}},
)
