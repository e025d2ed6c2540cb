"""The latest release, built from this repository's history, is the yardstick."""

import subprocess
import sys
from pathlib import Path

import pytest

RELEASE = "35198ed"  # 1.1.0
ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def release():
    """The folder to import it from."""
    folder = ROOT / "build" / RELEASE
    if not (folder / "built").exists():
        folder.mkdir(parents=True, exist_ok=True)
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        subprocess.run([sys.executable, "setup.py", "-q", "build_ext", "--inplace"], cwd=folder, check=True)
        (folder / "built").touch()
    return folder / "src"


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    monkeypatch.setenv("CROWNHEAD_HOME", str(tmp_path))
