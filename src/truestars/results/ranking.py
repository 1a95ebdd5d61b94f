"""Ranks that depend on what the rows hold, and never on the order that they came in."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from truestars.ratings import Floats, Integers, Mask
from truestars.results.plain import flat


def ranks(
    score: Floats, count: Floats, title: pl.Series | None, others: Sequence[pl.Series]
) -> pl.Series:
    """1 for the best score, and null for none. Ties go by more ratings, title, then `others`."""
    order = np.argsort(-score)[: np.count_nonzero(~np.isnan(score))]
    ordered = score[order]
    starts = np.ones(len(order), dtype=bool)  # where a run of tied rows begins
    starts[1:] = ordered[1:] != ordered[:-1]

    # Each key sorts only the rows that are still tied, so most keys are never read.
    keys = [pl.Series(-count), *([] if title is None else [title]), *others]
    for key in keys:
        tied = np.flatnonzero(~(starts & np.append(starts[1:], True)))
        if len(tied) == 0:
            break
        _break_ties(order, starts, tied, flat(key.gather(order[tied])), key is title)

    rank = np.zeros(len(score), dtype=np.int64)
    rank[order] = np.arange(1, len(order) + 1)
    return pl.Series(rank).set(pl.Series(rank == 0), None)


def _break_ties(
    order: Integers, starts: Mask, tied: Integers, key: pl.Series, alphabetical: bool
) -> None:
    """Sort each run of `order` by the key of its `tied` places, and mark the new runs."""
    if not (_changes(key) & ~starts[tied]).any():
        return
    runs = pl.DataFrame({"run": np.cumsum(starts[tied], dtype=np.uint32), "key": key})
    # Shorter text first puts ids in one order, whether a file holds them as text or as numbers.
    by_length = key.dtype == pl.String and not alphabetical
    length = [pl.col("key").str.len_bytes()] if by_length else []
    moves = runs.select(pl.arg_sort_by("run", *length, "key", nulls_last=True)).to_series()
    order[tied] = order[tied][moves.to_numpy()]
    starts[tied] |= _changes(key.gather(moves))


def _changes(key: pl.Series) -> Mask:
    return key.ne_missing(key.shift()).to_numpy()
