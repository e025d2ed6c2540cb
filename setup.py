"""Compiles every .pyx under src/. CROWNHEAD_BUILD=checked adds bounds checks; =sanitized adds ASan and UBSan too."""

import os
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SOURCE = Path("src")
BUILD = os.environ.get("CROWNHEAD_BUILD", "release")
SANITIZERS = {
    "release": [],
    "checked": ["-fsanitize=bounds,shift,signed-integer-overflow", "-fsanitize-undefined-trap-on-error", "-fno-wrapv"],
    "sanitized": ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-fno-wrapv", "-g"],
}
if BUILD not in SANITIZERS:
    raise SystemExit(f"CROWNHEAD_BUILD must be one of {', '.join(SANITIZERS)}, not {BUILD!r}")
CHECKED = BUILD != "release"


def compiler_flags() -> list[str]:
    platform = sysconfig.get_platform()
    if platform.startswith("win"):
        return ["/O2"]
    # Wider instruction sets are chosen at run time, so a wheel runs on any x86-64-v2 processor.
    baseline = ["-march=x86-64-v2"] if platform.endswith("x86_64") else []
    return ["-O2" if CHECKED else "-O3", "-g0", "-fno-math-errno", *baseline, *SANITIZERS[BUILD]]


def extension(path: Path) -> Extension:
    return Extension(
        ".".join(path.relative_to(SOURCE).with_suffix("").parts),
        [path.as_posix()],
        include_dirs=["src/engine"],
        define_macros=[("CROWNHEAD_CHECKED", str(int(CHECKED)))],
        extra_compile_args=compiler_flags(),
        extra_link_args=SANITIZERS[BUILD],
    )


setup(
    ext_modules=cythonize(
        [extension(path) for path in sorted(SOURCE.rglob("*.pyx"))],
        build_dir=f"build/cython-{BUILD}",
        include_path=[str(SOURCE)],
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
        },
    ),
    options={"build": {"build_base": f"build/{BUILD}"}, "build_ext": {"parallel": os.cpu_count()}},
)
