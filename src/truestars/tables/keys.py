"""The ids of items and raters: one spelling for each, and a number in order of appearance."""

from typing import TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from truestars.tables.cells import as_text

Numbers = NDArray[np.int32]
T = TypeVar("T", bound=np.generic)

_LARGEST_DIRECT = 1 << 25  # whole-number ids below this index an array, with no hashing


def key_text(keys: pl.Series) -> pl.Series:
    """Ids as text that is equal where people would call them equal; null where there is none."""
    if keys.dtype.is_integer():
        return keys.cast(pl.String)
    text = as_text(keys.fill_nan(None) if keys.dtype.is_float() else keys).str.strip_chars()
    text = text.str.normalize("NFC").str.replace(r"^(-?\d+)\.0$", "$1")
    return text.set(text == "", None)


def grown(array: NDArray[T], length: int, fill: int = 0) -> NDArray[T]:
    """The array with at least so many rows, doubling so that growth costs little in all."""
    if length <= len(array):
        return array
    larger = np.full((max(length, 2 * len(array)), *array.shape[1:]), fill, array.dtype)
    larger[: len(array)] = array
    return larger


class Numbering:
    """Numbers the distinct ids of a column that arrives in batches. A missing id is -1."""

    _NEW = -2

    def __init__(self) -> None:
        self.count = 0
        self._texts: list[pl.Series] = []
        # Polars gives each text a lasting code, for as long as a series of this type lives.
        self._coded = pl.Series([""], dtype=pl.Categorical(pl.Categories.random()))
        self._by_code = self._by_id = np.empty(0, np.int32)

    @property
    def texts(self) -> pl.Series:
        """Each id, in the order of its number."""
        return pl.concat([pl.Series(dtype=pl.String), *self._texts])

    def __call__(self, keys: pl.Series) -> tuple[Numbers, Numbers]:
        """The number of each row's id, and the rows at which new ids first appear."""
        direct = keys.dtype.is_integer() and not keys.has_nulls() and len(keys) > 0
        if direct and (slots := keys.to_numpy()).min() >= 0 and slots.max() < _LARGEST_DIRECT:
            self._by_id = grown(self._by_id, int(slots.max()) + 1, self._NEW)
        else:
            direct, slots = False, self._codes(as_text(keys))
        numbers = (self._by_id if direct else self._by_code)[slots]
        unseen = np.flatnonzero(numbers == self._NEW)
        firsts = unseen[pl.Series(slots[unseen]).arg_unique().to_numpy()]
        enrolled, new = self._enrol(key_text(keys.gather(firsts)))
        table = self._by_id if direct else self._by_code
        table[slots[firsts]] = enrolled
        numbers[unseen] = table[slots[unseen]]
        return numbers, firsts[new].astype(np.int32)

    def _enrol(self, texts: pl.Series) -> tuple[Numbers, NDArray[np.bool_]]:
        """Numbers for tidy ids, some of which may be known from another spelling."""
        codes = self._codes(texts)
        new = (self._by_code[codes] == self._NEW) & texts.is_first_distinct().to_numpy()
        self._by_code[codes[new]] = np.arange(self.count, self.count + new.sum())
        self.count += int(new.sum())
        self._texts.append(texts.filter(new).alias(""))
        return self._by_code[codes], new

    def _codes(self, texts: pl.Series) -> NDArray[np.uint32]:
        codes: NDArray[np.uint32] = (
            texts.cast(self._coded.dtype).to_physical().fill_null(0).to_numpy()
        )
        self._by_code = grown(self._by_code, int(codes.max(initial=0)) + 1, self._NEW)
        self._by_code[0] = -1
        return codes
