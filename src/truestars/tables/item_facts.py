"""The columns of a log that describe the item, such as its title: one value for each item."""

import numpy as np
import polars as pl

from truestars.ratings import Integers
from truestars.tables.keys import grown
from truestars.tables.recognition import Reading, roles


class ItemFacts:
    """Keeps each item's first row, and drops a column once it differs between an item's rows."""

    def __init__(self, sample: pl.DataFrame, reading: Reading) -> None:
        item = reading.name("item")
        keys = reading.cells(sample, item)
        others = sample.drop(reading.needs).select(~pl.selectors.nested() & ~pl.selectors.object())
        pairs = others.select(
            pl.struct(pl.lit(keys).alias("\0"), pl.nth(k)).n_unique().alias(str(k))
            for k in range(others.width)
        )
        steady = [
            c for c, n in zip(others.columns, pairs, strict=True) if n.item() == keys.n_unique()
        ]
        if keys.n_unique() == len(keys):  # with no repeats in the sample, only names can tell
            steady = [
                c for c in steady if c in (roles.title_column(others), roles.author_column(others))
            ]
        self.columns = [item, *steady]
        self._hashes = {column: np.zeros(0, np.uint64) for column in steady}
        self._firsts: list[pl.DataFrame] = []

    def add(self, batch: pl.DataFrame, items: Integers, firsts: Integers) -> None:
        self._firsts.append(pl.DataFrame([batch[column].gather(firsts) for column in self.columns]))
        named = items >= 0
        for column, known in list(self._hashes.items()):
            hashes = batch[column].hash().to_numpy()
            known = self._hashes[column] = grown(known, int(items.max(initial=0)) + 1)
            known[items[firsts]] = hashes[firsts]
            if (known[items] != hashes)[named].any():
                del self._hashes[column]

    def table(self) -> pl.DataFrame:
        table = pl.concat(self._firsts, how="vertical_relaxed")
        return pl.DataFrame([table[column] for column in (self.columns[0], *self._hashes)])
