"""Describes what programs are written against, as plain data.

To record a release, run this under it with the folder of its manual: only the names that the manual shows are kept.
"""

import inspect
import json
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import click

from engine.cli import crownhead

PARTS = (
    "batch",
    "coach",
    "endgame",
    "errors",
    "jobs",
    "library",
    "match",
    "pdn",
    "protocols",
    "solver",
    "svg",
    "workbench",
)
MODULES = ("engine", *(f"engine.{name}" for name in PARTS))
# Programs only get these, so their constructors are free to change. Those of the enums do, with Python's version.
NEVER_MADE = ("Variant", "Color", "Result", "Value")


def shown_names(manual):
    text = " ".join(page.read_text(encoding="utf-8") for page in manual.rglob("*.md"))
    return set(re.findall(r"\w+", " ".join(re.findall(r"```.*?```|`[^`]+`", text, re.DOTALL))))


def arguments(function):
    """Their names: `*` marks those that are keywords only, and `?` those that may be left out."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return ""
    return " ".join(
        "*" * (each.kind in (each.KEYWORD_ONLY, each.VAR_KEYWORD))
        + each.name
        + "?" * (each.default is not each.empty or each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD))
        for each in parameters
    )


def is_ours(thing):
    return getattr(thing, "__module__", "").startswith("engine")


def names():
    found = {}
    for path in MODULES:
        module = import_module(path)
        defined = [name for name, value in vars(module).items() if getattr(value, "__module__", "") == path]
        for name in getattr(module, "__all__", [name for name in defined if not name.startswith("_")]):
            thing = getattr(module, name)
            is_called = (inspect.isfunction(thing) or is_ours(thing)) and name not in NEVER_MADE
            found[f"{path}.{name}"] = arguments(thing) if is_called else ""
            for base in filter(is_ours, thing.__mro__ if inspect.isclass(thing) else ()):
                for member in (member for member in vars(base) if not member.startswith("_")):
                    value = getattr(thing, member)
                    found[f"{path}.{name}.{member}"] = arguments(value) if inspect.isroutine(value) else ""
    return found


def flags(command=crownhead, path="crownhead"):
    """Each command's options and arguments, with `!` after those that are required."""
    found = {
        path: " ".join(
            name + "!" * each.required for each in command.params for name in each.opts + each.secondary_opts
        )
    }
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            found |= flags(command.get_command(context, name), f"{path} {name}")
    return found


def declared(protocol, prefix):
    said = subprocess.check_output([sys.executable, "-m", "engine", protocol], input=f"{protocol}\n", encoding="utf-8")
    return [line for line in said.splitlines() if line.startswith(prefix)]


def describe():
    return {"names": names(), "flags": flags(), "options": declared("uci", "option") + declared("hub", "param")}


if __name__ == "__main__":
    release, shown = describe(), shown_names(Path(sys.argv[1]))
    release["names"] = {name: each for name, each in release["names"].items() if set(name.split(".")) <= shown}
    print(json.dumps(release, indent=0))
