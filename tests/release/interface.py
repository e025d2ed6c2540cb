"""Describes what programs are written against, as plain data. Run it under a release to record that release."""

import inspect
import json
from importlib import import_module

import click

from engine.cli import crownhead
from engine.protocols.hub import HubServer
from engine.protocols.uci import UciServer

PACKAGES = (
    "engine",
    *(f"engine.{name}" for name in ("batch", "coach", "endgame", "jobs", "match", "pdn", "protocols")),
)
MODULES = tuple(
    f"engine.{name}"
    for name in (
        *("bench", "board", "book", "errors", "levels", "options", "perft", "results", "search", "svg", "timing"),
        *("variants", "weights", "learn.network", "learn.records", "learn.selfplay", "learn.train"),
    )
)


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
    for path in PACKAGES + MODULES:
        module = import_module(path)
        defined = [name for name, value in vars(module).items() if getattr(value, "__module__", "") == path]
        for name in getattr(module, "__all__", [name for name in defined if not name.startswith("_")]):
            thing = getattr(module, name)
            found[f"{path}.{name}"] = arguments(thing) if inspect.isfunction(thing) or is_ours(thing) else ""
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


def declared(server, greeting, prefix):
    said = []
    server(said.append).serve([greeting])
    return [line for line in b"".join(said).decode().splitlines() if line.startswith(prefix)]


def describe():
    options = declared(UciServer, b"uci\n", "option") + declared(HubServer, b"hub\n", "param")
    return {"names": names(), "flags": flags(), "options": options}


if __name__ == "__main__":
    print(json.dumps(describe(), indent=0))
