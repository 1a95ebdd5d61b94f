"""Add up single ratings by item, in memory that grows with the items alone."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from truestars.ratings import Integers, Ratings
from truestars.scale import Scale
from truestars.tables.keys import grown


class Tally:
    """Counts of each level; or, on a scale without levels, the count, sum and sum of squares."""

    def __init__(self, scale: Scale) -> None:
        self.scale = scale
        kind = np.uint32 if scale.levels else np.float64
        self._sums: NDArray[Any] = np.zeros((0, scale.levels or 3), kind)

    def add(self, items: Integers, values: NDArray[np.floating]) -> None:
        self._sums = grown(self._sums, int(items.max(initial=0)) + 1)
        above = values - self.scale.low
        if levels := self.scale.levels:
            above *= (levels - 1) / self.scale.span
            cell = np.rint(above, out=above).astype(np.intp)
            cell += np.multiply(items, levels, dtype=np.intp)
            np.add.at(self._sums.reshape(-1), cell, np.uint32(1))
        else:
            for power, column in enumerate(self._sums.T):
                np.add.at(column, items, above.astype(np.float64) ** power)

    def ratings(self, items: int) -> Ratings:
        sums = grown(self._sums, items)[:items]
        if self.scale.levels:
            return Ratings.from_stars(self.scale, sums)
        count, total, total_square = sums.T
        with np.errstate(invalid="ignore"):
            mean = total / count
        average = (self.scale.low + mean).clip(self.scale.low, self.scale.high)
        return Ratings(
            self.scale, count.copy(), average, squares=np.fmax(total_square - total * mean, 0)
        )
