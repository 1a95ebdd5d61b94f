"""Add up single ratings by item, in memory that grows with the items alone."""

import numpy as np

from truestars.ratings import Floats, Integers, Ratings
from truestars.scale import Scale
from truestars.tables.keys import grown


class Tally:
    """Counts of each level; or, on a scale without levels, the count, sum and sum of squares."""

    def __init__(self, scale: Scale) -> None:
        self.scale = scale
        self._sums = np.zeros((0, scale.levels or 3))

    def add(self, items: Integers, values: Floats) -> None:
        self._sums = grown(self._sums, int(items.max(initial=0)) + 1)
        above = values - self.scale.low
        if levels := self.scale.levels:
            level = (above * ((levels - 1) / self.scale.span) + 0.5).astype(np.intp)
            np.add.at(self._sums.reshape(-1), items.astype(np.intp) * levels + level, 1.0)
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
