"""Builds a wheel, and tests it as pyproject.toml tells cibuildwheel to. It needs Python 3.11 or later."""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

import tomllib

ROOT = Path(__file__).absolute().parents[1]
CONFIGURED = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["cibuildwheel"]

with tempfile.TemporaryDirectory() as folder:
    # By way of the source distribution, which then has to be whole, and so that nothing of an earlier build gets in.
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True)
    (wheel,) = Path(folder).glob("*.whl")
    venv.create(Path(folder, "venv"), with_pip=True)
    environment = os.environ | {"PATH": f"{folder}/venv/bin:{os.defpath}", "PYTHONPATH": ""}
    subprocess.run(["pip", "install", "--quiet", wheel, *CONFIGURED["test-requires"]], env=environment, check=True)
    command = CONFIGURED["test-command"].format(project=ROOT)
    sys.exit(subprocess.run(command, shell=True, cwd=folder, env=environment).returncode)
