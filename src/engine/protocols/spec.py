"""The SPEC: one string that says which engine to run, and how."""

import os
import re
import shlex
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from engine._board import Move
from engine._support.checks import MAX_COUNT, check_range, parse_real, parse_whole
from engine._support.text import printable
from engine.board import Board
from engine.errors import quoted
from engine.protocols.transport.process import locate
from engine.search.limits import Limits
from engine.search.options import find_option
from engine.timing import TimeControl
from engine.variants import DEFAULT_VARIANT, INTERNATIONAL, Variant

PROTOCOLS = ("uci", "hub", "hub1", "dxp", "checkerboard")
FUNCTION = "function"
Chooser = Callable[[Board], Move | str]
MAX_SPEC_LENGTH = 10_000
_KEYS = ("name", "cmd", "proto", "dir", "host", "port", "tc", "movetime", "depth", "nodes", "level")
_OPTION_PREFIX = "option."


@dataclass(frozen=True)
class EngineSpec:
    """With no `protocol` it is Crownhead in this process. `options` go by the engine's own names for them."""

    name: str = "Crownhead"
    command: tuple[str, ...] = ()
    protocol: str | None = None
    directory: str | None = None
    options: Mapping[str, str] = field(default_factory=dict)
    limits: Limits = field(default_factory=Limits)
    host: str = "127.0.0.1"
    port: int | None = None
    is_named: bool = True  # False if `name` only stands in, until the engine has given its own
    in_game: bool = True  # False has Crownhead in this process search even a forced move
    function: Chooser | None = None  # that chooses the moves, if the protocol is FUNCTION

    @property
    def usual_variant(self) -> Variant:
        """What its protocol plays if none is named."""
        return INTERNATIONAL if self.protocol in ("hub", "hub1", "dxp") else DEFAULT_VARIANT

    @classmethod
    def of(cls, engine: "EngineSpec | str | Chooser", each: str = "") -> "EngineSpec":
        """From a SPEC's text or a function."""
        if isinstance(engine, str):
            return cls.parse(engine, each)
        if isinstance(engine, EngineSpec):
            return engine
        if not callable(engine):
            raise TypeError(f"an engine is a SPEC, or a function from a board to a move, not {type(engine).__name__}")
        return cls(getattr(engine, "__name__", type(engine).__name__), protocol=FUNCTION, function=engine)

    @classmethod
    def parse(cls, text: str, each: str = "") -> "EngineSpec":
        """Reads `key=value` words, such as `name=old cmd='./scan hub' proto=hub dir=scan option.tt-size=22`.

        The words of `each` count where the text does not have their keys.
        """
        if (length := len(text) + len(each)) > MAX_SPEC_LENGTH:
            raise ValueError(f"an engine SPEC is at most {MAX_SPEC_LENGTH} characters, not {length}")
        try:
            (words, options), (shared, shared_options) = (_sort_words(_split(part)) for part in (text, each))
            if "name" in shared:
                raise ValueError("a name is for one engine, so give it with that engine")
            own = [f"{key}={value}" for key, value in (words | options).items()]
            taken = set(map(str.lower, options))
            options = {key: value for key, value in shared_options.items() if key.lower() not in taken} | options
            return cls._from_words(shared | words, options, " ".join(["Crownhead", *own]))
        except ValueError as error:
            beside = f" with {quoted(each, 80)} for each" * bool(each)
            raise ValueError(f"bad engine SPEC {quoted(text, 80)}{beside}: {error}") from None

    @classmethod
    def _from_words(cls, words: dict[str, str], options: dict[str, str], built_in_name: str) -> "EngineSpec":
        text = words.get("cmd", "")
        command = (text,) if text and os.path.isfile(locate(text, words.get("dir"))) else tuple(_split(text))
        protocol = _protocol(words, command)
        if protocol is None:
            for name, value in options.items():
                find_option(name).parse(value)
            if len(set(map(find_option, options))) < len(options):
                raise ValueError("an option is given twice, under two of its names")
        return cls(
            words.get("name") or (_program_name(command) if protocol else built_in_name),
            command,
            protocol,
            words.get("dir"),
            options,
            _limits(words),
            words.get("host", cls.host),
            check_range("port", parse_whole("port", words["port"]), 1, 65535) if "port" in words else None,
            "name" in words or protocol is None,
        )


def _split(text: str) -> list[str]:
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if sys.platform == "win32":
        lexer.escape = ""  # Backslashes belong to paths there.
    try:
        return list(lexer)
    except ValueError:
        raise ValueError("a quote is not closed, or the last character is a backslash") from None


def _sort_words(words: list[str]) -> tuple[dict[str, str], dict[str, str]]:
    """The SPEC's own keys, and the engine's options."""
    own: dict[str, str] = {}
    options: dict[str, str] = {}
    for word in words:
        key, equals, value = word.partition("=")
        if not equals:
            raise ValueError(f"{quoted(word)} is not key=value; give a program as cmd='./scan hub', with the quotes")
        if key.lower().startswith(_OPTION_PREFIX) and len(key) > len(_OPTION_PREFIX):
            if printable(word) != word:
                raise ValueError(f"{quoted(word)} holds a control character")
            into, key = options, key[len(_OPTION_PREFIX) :]
        elif key.lower() not in _KEYS:
            raise ValueError(f"unknown key {quoted(key)}: choose from {', '.join(_KEYS)}, option.NAME")
        elif not value.strip():
            raise ValueError(f"{key} has no value")
        else:
            into, key = options if key.lower() == "level" else own, key.lower()
        if key.lower() in map(str.lower, into):
            raise ValueError(f"{key} is given twice")
        into[key] = value
    return own, options


def _protocol(words: dict[str, str], command: tuple[str, ...]) -> str | None:
    named_by_command = next((word for word in command[1:] if word in PROTOCOLS), "uci") if command else None
    if command and command[0].lower().endswith(".dll"):
        named_by_command = "checkerboard"
    protocol = words["proto"].lower() if "proto" in words else named_by_command
    if protocol is not None and protocol not in PROTOCOLS:
        raise ValueError(f"proto must be one of {', '.join(PROTOCOLS)}, not {quoted(protocol)}")
    if not command and (protocol not in (None, "dxp") or "dir" in words):
        raise ValueError("cmd is missing: it names the program to run")
    if protocol != "dxp" and ("host" in words or "port" in words):
        raise ValueError("host and port are for proto=dxp")
    return protocol


def _program_name(command: tuple[str, ...]) -> str:
    return re.sub(r"(?is).*[/\\]|\.(?:exe|dll)$", "", command[0]) if command else "DXP engine"


def _limits(words: dict[str, str]) -> Limits:
    def count(key: str) -> int | None:
        return check_range(key, parse_whole(key, words[key]), 1, MAX_COUNT) if key in words else None

    movetime = parse_real("movetime", words["movetime"]) if "movetime" in words else None
    if movetime is not None and movetime <= 0:
        raise ValueError("movetime must be more than 0 seconds")
    return Limits(movetime, count("depth"), count("nodes"), TimeControl.parse(words["tc"]) if "tc" in words else None)
