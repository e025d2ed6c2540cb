import shlex
import sys
from pathlib import Path


def flawed(flaw):
    """The SPEC of an engine with that flaw."""
    command = [Path(sys.executable).as_posix(), Path(__file__).with_name("flawed_engine.py").as_posix(), flaw]
    return f"cmd={shlex.quote(shlex.join(command))}"
