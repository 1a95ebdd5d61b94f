"""Other libraries' frames as Polars frames, row for row."""

import sys
from typing import Any

import polars as pl

from truestars.errors import InputError
from truestars.tables.formats.part import FAILURES, distinct_names


def as_polars(frame: Any) -> pl.LazyFrame:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return frame.lazy()
    if (pandas := sys.modules.get("pandas")) and isinstance(frame, pandas.DataFrame):
        return _from_pandas(frame).lazy()

    import narwhals as nw

    wrapped = nw.from_native(frame, pass_through=True)
    if not isinstance(wrapped, nw.DataFrame | nw.LazyFrame):
        raise InputError(
            f"Cannot read ratings from a {type(frame).__name__}. "
            "Give a path, several paths, or a pandas, Polars or Arrow frame."
        )
    return wrapped.lazy().collect().to_polars().lazy()


def _from_pandas(frame: Any) -> pl.DataFrame:
    """Column by column, since pandas allows names and mixtures that Arrow does not."""
    levels = [
        (name, frame.index.get_level_values(level).to_series())
        for level, name in enumerate(frame.index.names)
        if name is not None and name not in frame.columns
    ]
    columns = [*levels, *frame.items()]
    names = distinct_names(str(name) for name, _ in columns)
    return pl.DataFrame(
        {name: _series(cells) for name, (_, cells) in zip(names, columns, strict=True)}
    )


def _series(cells: Any) -> pl.Series:
    cells = cells.rename(None)
    failures = (*FAILURES, ImportError, TypeError, ValueError, OverflowError, NotImplementedError)
    try:
        series = pl.Series(cells)
    except failures:  # pyarrow is absent, or the column has no one type
        values = cells.astype(object).where(cells.notna(), None).tolist()
        kinds = set(map(type, values)) - {type(None)}
        try:
            series = pl.Series(values, dtype=None if len(kinds) == 1 else pl.Object)
        except failures:
            series = pl.Series(values, dtype=pl.Object)
    if series.dtype == pl.Object:
        return pl.Series(
            cells.map(str).astype(object).where(cells.notna(), None).tolist(), dtype=pl.String
        )
    return series
