"""Keep a spreadsheet from running a CSV file's text as a formula."""

import polars as pl

# Spreadsheets may trim spaces first, and East Asian ones also obey the full-width signs.
_FORMULA = r"^(?:[\t\r]|\s*[=+\-@\uFF1D\uFF0B\uFF0D\uFF20])"
# A signed number, or the dashes that stand for a missing value.
_HARMLESS = r"^\s*(?:[+\-][$€£]?[0-9.,]*[0-9](?:[eE][+\-]?[0-9]+|%)?|[+\-]+)?\s*$"


def formula_rows(cells: pl.Series) -> pl.Series:
    """The places of the text cells that a spreadsheet would run."""
    # A comparison reads only a cell's first bytes, and is far quicker than a pattern. Any cell
    # that starts with an ASCII digit or letter is safe.
    suspects = ((cells < "0") | ((cells >= "=") & (cells < "A")) | (cells >= "\x80")).arg_true()
    if suspects.is_empty():
        return suspects
    text = cells.gather(suspects)
    return suspects.filter(text.str.contains(_FORMULA) & ~text.str.contains(_HARMLESS))


def defused(cells: pl.Series) -> tuple[pl.Series, int]:
    """The cells with an apostrophe before each formula, and how many got one."""
    rows = formula_rows(cells)
    if rows.is_empty():
        return cells, 0
    return cells.clone().scatter(rows, "'" + cells.gather(rows)), len(rows)
