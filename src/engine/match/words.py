"""Reads a small group of settings from one command-line value."""

import re
from dataclasses import fields
from typing import Any, TypeVar

from engine.errors import quoted

Settings = TypeVar("Settings")


def parse_words(cls: type[Settings], text: str) -> Settings:
    """A dataclass from `key=value` words, or bare values in its fields' order, between spaces or commas."""
    dataclass: Any = cls
    kinds: dict[str, Any] = {field.name: type(field.default) for field in fields(dataclass)}
    words = re.sub(r"\s*=\s*", "=", text.lower()).strip("[] ").replace(",", " ").split()
    if len(words) > len(kinds):
        raise ValueError(f"too many values in {quoted(text)}: the keys are {', '.join(kinds)}")
    values: dict[str, object] = {}
    for place, word in zip(kinds, words, strict=False):
        key, _, value = word.rpartition("=")
        key = key or place
        if key not in kinds:
            raise ValueError(f"unknown key {quoted(key)}: choose from {', '.join(kinds)}")
        if key in values:
            raise ValueError(f"{key} is given twice")
        try:
            values[key] = kinds[key](value)
        except ValueError:
            raise ValueError(f"{key} must be a {'whole ' * (kinds[key] is int)}number, not {quoted(value)}") from None
    return cls(**values)
