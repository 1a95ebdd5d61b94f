"""One item as a person types it: its average, its count and its groups."""

import re
from collections.abc import Callable
from typing import Any

import click

from truestars.cli.options import F


class _Average(click.ParamType[float]):
    name = "average"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        try:
            return float(str(value).replace(",", "."))
        except ValueError:
            self.fail(f"{value!r} is not a number, such as 4.8.", param, ctx)


class _Count(click.ParamType[int]):
    """A count as pages print it: 4150, 4,150 or 4.1k."""

    name = "count"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        text = str(value).strip().lower()
        if re.fullmatch(r"\d{1,15}|[1-9]\d{0,2}([,. ]\d{3}){1,4}", text):
            return int(re.sub(r"\D", "", text))
        if short := re.fullmatch(r"(\d{1,9}(?:\.\d+)?)([km]?)", text):
            count = round(float(short[1]) * {"": 1, "k": 1e3, "m": 1e6}[short[2]], 6)
            if count.is_integer():
                return int(count)
        raise click.BadParameter(
            f"{value!r} is not a number of ratings, such as 12, 4,150 or 14.5k. "
            "The average comes first, then the count."
        )


AVERAGE = _Average()
COUNT = _Count()


def group_option(flag: str, name: str, whose: str) -> Callable[[F], F]:
    return click.option(
        flag,
        name,
        metavar="COL=VALUE",
        multiple=True,
        callback=_groups,
        help=f"{whose} author or other group, for a model fitted with --by. Repeatable.",
    )


def _groups(
    _ctx: click.Context, _param: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, str | list[str]]:
    """A column that is given several times lists several values, as co-authors do."""
    groups: dict[str, list[str]] = {}
    for pair in pairs:
        column, equals, value = pair.partition("=")
        if not equals:
            raise click.BadParameter(f"{pair!r} is not COL=VALUE, such as author='Jane Austen'.")
        groups.setdefault(column.strip(), []).append(value)
    return {column: values if values[1:] else values[0] for column, values in groups.items()}
