"""Numbers in cells."""

import polars as pl


def numbers(cells: pl.Series) -> pl.Series:
    """The cells as floats; null where a cell is empty or no number."""
    if cells.dtype == pl.String:
        cells = cells.str.replace(r"^\w+:", "")
    return cells.cast(pl.Float64, strict=False)
