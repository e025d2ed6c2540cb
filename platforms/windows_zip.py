"""Run by a Windows Python that has Crownhead: packs it and the CheckerBoard plug-in into a zip in the given folder."""

import shutil
import sys
import tempfile
from pathlib import Path

import PyInstaller.__main__

import engine
from engine.protocols.checkerboard.install import copy_plugins

ROOT = Path(__file__).absolute().parent.parent
PACKAGE = Path(engine.__file__).parent
BINARIES = "protocols/checkerboard"
UNWANTED = ("dask", "distributed", "hypothesis", "matplotlib", "PIL", "pytest", "setuptools", "tkinter")


def modules() -> list[str]:
    """All of them, since commands load by name and compiled modules hide their imports."""
    files = [path.relative_to(PACKAGE.parent) for path in PACKAGE.rglob("*") if path.suffix in (".py", ".pyd")]
    return [".".join(path.with_suffix("").parts).removesuffix(".__init__") for path in files]


def pack(output: Path) -> str:
    with tempfile.TemporaryDirectory() as work:
        PyInstaller.__main__.run(
            [
                *(str(ROOT / "platforms/windows_main.py"), "--name=crownhead", "--log-level=WARN"),
                *(f"--{kind}path={work}/{kind}" for kind in ("dist", "work", "spec")),
                "--collect-all=chardet",
                "--contents-directory=crownhead-files",
                *(
                    f"--add-data={PACKAGE / folder};engine/{folder}"
                    for folder in ("data", "coach/templates", "web/static")
                ),
                *(f"--add-data={PACKAGE / BINARIES}/*.{kind};engine/{BINARIES}" for kind in ("dll", "exe")),
                *(f"--hidden-import={name}" for name in modules()),
                *(f"--exclude-module={name}" for name in UNWANTED),
            ]
        )
        folder = Path(work, "dist/crownhead")
        copy_plugins(folder)
        for name in ("docs", "examples"):
            shutil.copytree(ROOT / name, folder / "crownhead-files" / name)
        for name in ("README.md", "CHANGELOG.md", "CONTRIBUTING.md", "LICENSE"):
            shutil.copy(ROOT / name, folder / "crownhead-files")
        (folder / "crownhead-browser.cmd").write_text('@"%~dp0crownhead.exe" serve\n', encoding="ascii")
        return shutil.make_archive(str(output.absolute() / f"crownhead-{engine.__version__}-windows"), "zip", folder)


if __name__ == "__main__":
    print(pack(Path(sys.argv[1])))
