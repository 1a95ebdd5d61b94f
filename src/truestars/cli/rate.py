"""`truestars rate`, which must answer without loading NumPy or Polars."""

import json
import math
import re
from dataclasses import asdict

import click

from truestars import model_file
from truestars.cli.options import json_option, model_option
from truestars.model import Model
from truestars.printable import printable


def _average(_ctx: click.Context, _param: click.Parameter, text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a number, such as 4.8.") from None


def _count(_ctx: click.Context, _param: click.Parameter, text: str) -> int:
    """A count as pages print it: 4150, 4,150 or 4.1k."""
    if re.fullmatch(r"\d{1,15}|\d{1,3}([,. ]\d{3}){1,4}", text):
        return int(re.sub(r"\D", "", text))
    if short := re.fullmatch(r"(\d{1,9}(?:\.\d+)?)([km]?)", text.lower()):
        count = round(float(short[1]) * {"": 1, "k": 1e3, "m": 1e6}[short[2]], 6)
        if count.is_integer():
            return int(count)
    raise click.BadParameter(
        f"{text!r} is not a number of ratings, such as 12, 4,150 or 14.5k. The average comes first."
    )


def _groups(_ctx: click.Context, _param: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    groups: dict[str, str] = {}
    for pair in pairs:
        column, equals, value = pair.partition("=")
        if not equals:
            raise click.BadParameter(f"{pair!r} is not COL=VALUE, such as author='Jane Austen'.")
        if column in groups:
            raise click.BadParameter(f"{column!r} is given twice. Write its cell as the file does.")
        groups[column] = value
    return groups


# Unknown options pass as arguments so that an average may be negative.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("average", callback=_average)
@click.argument("count", callback=_count)
@model_option(default="goodreads")
@click.option(
    "--group",
    "groups",
    metavar="COL=VALUE",
    multiple=True,
    callback=_groups,
    help="The item's author or other group, for a model fitted with --by. Repeatable.",
)
@json_option
def rate(average: float, count: int, model: str, groups: dict[str, str], as_json: bool) -> None:
    """Score one item from its AVERAGE rating and its COUNT of ratings.

    \b
    Examples:
      truestars rate 4.8 12
      truestars rate 4.34 8,902,709 --json
      truestars rate 4.5 7 --model books.json --group "author=Jane Austen"
    """
    rating = Model(model_file.load(model)).rate(average, count, groups=groups)
    if as_json:
        figures = asdict(rating).items()
        known = {name: None if x is None or math.isnan(x) else x for name, x in figures}
        click.echo(json.dumps(known))
        return
    click.echo(f"Score       {rating.score:.3f}")
    click.echo(f"90% range   {rating.low:.3f} to {rating.high:.3f}")
    click.echo(f"Percentile  {rating.percentile:.1f}\n")
    click.echo(printable(rating.explanation))
