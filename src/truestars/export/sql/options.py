"""What a user may say about a database: the same names in Python and on the command."""

from collections.abc import Mapping, Sequence
from typing import TypedDict

DIALECTS = ("postgresql", "sqlite", "duckdb", "mysql", "spark")
OTHER_NAMES = {"postgres": "postgresql", "mariadb": "mysql"}


class SqlOptions(TypedDict, total=False):
    """Names are as the database spells them. Columns left out are those of the model's fit."""

    stars: Sequence[str] | None
    average: str | None
    count: str | None
    item: str | None
    rating: str | None
    rater: str | None
    time: str | None
    scale: tuple[float, float] | None
    items: str | None
    key: str | None
    groups: Mapping[str, str | None] | None
    columns: Sequence[str] | None
    view: str | None
    live: bool
