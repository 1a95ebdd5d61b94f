"""CSV and TSV that a spreadsheet can open without running anything."""

import io
import logging
import os
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import Any

import polars as pl

from truestars.results.formulas import defused
from truestars.results.plain import flat
from truestars.results.slices import by_slice

logger = logging.getLogger(__name__)


def separated(table: pl.DataFrame, rows: pl.Series | None, separator: str) -> Iterator[bytes]:
    """The table as text, in pieces. `rows` puts all of its rows in another order."""
    header, renamed = defused(pl.DataFrame({"name": table.columns}))
    cells, changed = defused(pl.DataFrame(flat(c).alias(str(i)) for i, c in enumerate(table)))
    encode = partial(_encoded, separator=separator)
    yield encode(header.transpose())
    if rows is None:
        yield from by_slice(encode, cells)
    else:
        yield from by_slice(partial(encode, quote_style="never"), _packed(cells, separator), rows)
    if total := renamed + changed:
        logger.info(
            "Put an apostrophe before %s that a spreadsheet would run as a formula. "
            "Parquet, JSON and xlsx output is exact.",
            "1 cell" if total == 1 else f"{total:,} cells",
        )


def _packed(cells: pl.DataFrame, separator: str) -> pl.DataFrame:
    """The table with each run of text columns already encoded, as one column.

    Reordering text costs a cache miss for each cell. Encoded first, it costs one for each row.
    """
    columns: list[pl.Series] = []
    for is_text, run in groupby(cells, key=lambda column: column.dtype == pl.String):
        if is_text and cells.height:
            part = pl.DataFrame(run)
            lines = by_slice(partial(_lines, separator=separator), part)
            columns.append(pl.concat(lines).alias(part.columns[0]))
        else:
            columns.extend(run)
    return pl.DataFrame(columns)


def _lines(part: pl.DataFrame, separator: str) -> pl.Series:
    # The header goes first so that no cell can pass for a byte-order mark or an archive's start.
    text = _encoded(part, include_header=True, separator=separator)
    lines = pl.read_lines(text).to_series().slice(1)
    if len(lines) == part.height:
        return lines
    # Some cell holds a line break, so mark each row's end with something that no cell holds.
    end = os.urandom(8).hex()
    text = _encoded(part, separator=separator, line_terminator=end)
    return pl.Series(lines.name, text.decode().split(end)[:-1])


def _encoded(part: pl.DataFrame, include_header: bool = False, **settings: Any) -> bytes:
    text = io.BytesIO()
    part.write_csv(text, include_header=include_header, **settings)
    return text.getvalue()
