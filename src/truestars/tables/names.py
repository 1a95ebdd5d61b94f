"""What a column's name says."""

from collections.abc import Sequence

from truestars.errors import InputError


def find_column(name: str, columns: Sequence[str], option: str, source: str) -> str:
    """The column that a user means by `name`."""
    for column in sorted(columns, key=lambda column: column != name):
        if column.strip().casefold() == name.strip().casefold():
            return column
    raise InputError(f'{source} has no column "{name}" ({option}). It has: {", ".join(columns)}.')
