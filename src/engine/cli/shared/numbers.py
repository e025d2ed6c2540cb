"""Numbers as options take them. Unlike click's ranges, they keep formulas out of the help and refuse "nan"."""

from typing import Any

import click

from engine._support.checks import MAX_COUNT, check_range, check_seconds, parse_whole


def option_name(option: click.Parameter | None) -> str:
    return max(option.opts, key=len) if option else "the value"


class Whole(click.ParamType[int]):
    name = "n"

    def __init__(self, low: int, high: int = MAX_COUNT) -> None:
        self._low, self._high = low, high

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        try:
            return check_range(option_name(param), parse_whole(option_name(param), str(value)), self._low, self._high)
        except ValueError as error:
            raise click.UsageError(str(error)) from None


class Real(click.ParamType[float]):
    """With no `low`, any number above 0 will do. The help shows the `name` as the option's value."""

    def __init__(self, name: str, low: float | None = None, high: float = float("inf")) -> None:
        self.name, self._low, self._high = name, low, high

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        try:
            number = check_seconds(option_name(param), click.FLOAT.convert(value, param, ctx))
        except ValueError as error:
            raise click.UsageError(str(error)) from None
        if number > self._high:
            bound = f"at most {self._high:g}"
        elif self._low is None and number <= 0:
            bound = "above 0"
        elif self._low is not None and number < self._low:
            bound = f"at least {self._low:g}"
        else:
            return number
        raise click.UsageError(f"{option_name(param)} must be {bound}, not {number:g}")
