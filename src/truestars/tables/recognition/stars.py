"""Find the columns that count each level, and confirm their order against an average."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from truestars.errors import InputError
from truestars.ratings import Floats
from truestars.scale import Scale
from truestars.tables import limits, words
from truestars.tables.recognition.averages import average_columns, count_columns
from truestars.tables.recognition.sample import Sample
from truestars.tables.scales import Known
from truestars.tables.vocabulary import KINDS, Kind
from truestars.tables.wording import as_options, listed, quoted

_OF_RATINGS = (
    Kind.RATING,
    Kind.RATINGS,
    Kind.VOTE,
    Kind.VOTES,
    Kind.REVIEW,
    Kind.REVIEWS,
    Kind.SPREAD,
)
_OF_STARS = (*_OF_RATINGS, Kind.COUNT, Kind.TOTAL, Kind.RATER, Kind.SITE, Kind.ITEM)


@dataclass(frozen=True)
class Family:
    """Columns that differ only in their level, lowest first."""

    columns: Sequence[str]
    levels: Sequence[float] | None  # None where the names do not say
    doubt: str | None = None  # why it cannot be read without being asked for
    note: str | None = None
    confirmed: bool = False

    @property
    def is_thumbs(self) -> bool:
        return self.levels is not None and self.levels[-1] == 1


def star_families(sample: Sample) -> list[Family]:
    """Every family of columns that hold counts, with a doubt on those that may be no ratings."""
    found = [*_numbered(sample), *_worded(sample)]
    whole = [
        family
        for family in found
        if not any(set(family.columns) < set(other.columns) for other in found)
        and all(map(sample.holds_counts, family.columns))
    ]
    return [_judged(sample, family) for family in whole]


def named_family(sample: Sample, columns: Sequence[str]) -> Family:
    """The columns that the user named, unless they are plainly in the wrong order."""
    if not 2 <= len(columns) <= limits.LEVELS or len(set(columns)) < len(columns):
        raise InputError(
            f"--stars takes 2 to {limits.LEVELS} different columns, lowest level first, "
            "or one column that holds a list of counts."
        )
    labelled = next(
        (
            family
            for family in (*_numbered(sample), *_worded(sample))
            if set(columns) <= set(family.columns) and family.levels and not family.doubt
        ),
        None,
    )
    agreement, average = _agreement(sample, columns)
    right = list(reversed(columns)) if agreement < 0 else list(columns)
    levels = None
    if labelled and labelled.levels:
        levels = [v for c, v in zip(labelled.columns, labelled.levels, strict=True) if c in columns]
        right = right if agreement else [column for column in labelled.columns if column in columns]
    if right != list(columns):
        evidence = f"the averages in {quoted(average)}" if agreement else "their names"
        raise InputError(
            f"--stars takes the lowest level first, and by {evidence} these columns are in "
            f"another order. Try: {as_options(stars=right)}"
        )
    if levels and not _is_even(levels):
        raise InputError(
            f"--stars needs a column for every level, and {listed(columns)} skip some."
        )
    return Family(columns, levels if len(columns) > 2 else None)


def star_scale(family: Family, known: Known) -> Scale:
    count = len(family.columns)
    if family.levels:
        own = Scale(family.levels[0], family.levels[-1])
    else:
        own = Scale(0, 1) if count == 2 else Scale(1, count)
        if known.model and known.model.levels == count:
            own = known.model
    ends = known.given or own
    known.check(ends, f"these {count} columns count ratings from")
    return Scale(ends.low, ends.high, count)


def _numbered(sample: Sample) -> Iterator[Family]:
    """`rating_1` to `rating_5`, `one star`, `★★½`, and the entries of a list."""
    groups: dict[object, list[tuple[float, str]]] = defaultdict(list)
    for column, name in sample.names.items():
        if name.numbers and not name.has(Kind.AVERAGE):
            stem = frozenset(_stem(word) for word in name.words) - {Kind.FILLER}
            groups[stem, name.numbers[:-1]].append((name.numbers[-1], column))
    for members in groups.values():
        levels, columns = zip(*sorted(members), strict=True)
        name = sample.names[columns[0]]
        if not 3 <= len(columns) <= limits.LEVELS or levels[-1] > 100:
            continue
        if columns[0] in sample.inner and columns[0].endswith("]"):
            yield Family(columns, None, "nothing says which end of the list is the lowest level")
        elif name.only(*_OF_STARS) and (name.has(*_OF_RATINGS) or levels[-1] in (5, 10)):
            yield Family(columns, levels)
        else:
            yield Family(columns, levels, "their names do not say that they count ratings")


def _worded(sample: Sample) -> Iterator[Family]:
    """`negative_ratings` and `positive_ratings`, or `Terrible` up to `Excellent`."""
    spelled = {
        column: f" {' '.join(w.removesuffix('s') for w in name.words)} "
        for column, name in sample.names.items()
        if not name.numbers
    }
    for ladder in words.LADDERS:
        rungs: dict[str, dict[str, str]] = defaultdict(dict)
        for rung in ladder:
            word = f" {' '.join(w.removesuffix('s') for w in rung.split())} "
            for column, text in spelled.items():
                if word in text:
                    rungs[text.replace(word, " ", 1)].setdefault(rung, column)
        for rest, found in rungs.items():
            if len(found) == len(ladder) and ladder[0] != "thumbs down":
                plain = all(
                    KINDS.get(word, KINDS.get(word + "s"))
                    in (*_OF_STARS, Kind.FILLER, Kind.VERDICT)
                    for word in rest.split()
                )
                doubt = None if plain else "their names do not say that they count ratings"
                yield Family([found[rung] for rung in ladder], words.worth(ladder), doubt)


def _stem(word: str) -> object:
    """One value for `star` and `stars`, or `Stern` and `Sterne`."""
    return (
        KINDS[word]
        if KINDS.get(word) in (Kind.RATING, Kind.FILLER) and word not in ("score", "rating")
        else word.removesuffix("s")
    )


def _judged(sample: Sample, family: Family) -> Family:
    """Hold a family against its values, and against any average or total beside it."""
    stars = _stars(sample, family.columns)
    totals = stars.sum(axis=1)
    rated = totals > 0
    agreement, average = _agreement(sample, family.columns)
    has_total = rated.any() and any(
        np.mean(sample.counts(column)[rated] == totals[rated]) > 0.8
        for column in count_columns(sample)
        if column not in family.columns
    )
    levels = family.levels
    if levels and not (_is_even(levels) and levels[0] <= levels[1] - levels[0] and levels[-1] != 4):
        return replace(family, doubt="some levels seem to be missing")
    shares = any(sample.names[column].has(Kind.SHARE) for column in family.columns)
    if shares or (
        not has_total
        and rated.sum() >= 3
        and np.ptp(totals[rated]) <= 4
        and abs(totals[rated].mean() - 100) <= 2
    ):
        return replace(family, doubt="they look like percentages, not counts")
    if levels and not family.is_thumbs and not has_total and len(stars) >= 3 and _are_marks(stars):
        return replace(family, doubt="they look like separate ratings, not counts")
    if agreement < 0:
        note = f"By the averages in {quoted(average)}, {quoted(family.columns[0])} is the highest level."
        family = replace(family, columns=family.columns[::-1], note=note if levels else None)
    elif agreement and levels:
        family = replace(family, note=_mismatch(sample, family, str(average)))
    if agreement or (has_total and levels):
        return replace(family, doubt=None, confirmed=True)
    return family


def _is_even(levels: Sequence[float]) -> bool:
    steps = set(np.diff(levels).tolist())
    return len(steps) == 1 and 0 not in steps


def _are_marks(stars: Floats) -> bool:
    """Whether every cell could be a mark from one judge, where counts would show a 0 or a 12."""
    return bool(
        stars.min() >= 1
        and stars.max() <= 10
        and stars.size >= 15
        and (stars.max() <= 5 or stars.size >= 50)
    )


def _stars(sample: Sample, columns: Sequence[str]) -> Floats:
    stars = np.column_stack([sample.counts(column) for column in columns])
    usable = ~(np.isinf(stars) | (stars < 0)).any(axis=1, keepdims=True)
    return np.where(usable, np.nan_to_num(stars), 0)


def _means(sample: Sample, columns: Sequence[str], average: str) -> tuple[Floats, Floats]:
    """Each row's mean level, from 0 to 1, and its stated average, where it has both."""
    stars, stated = _stars(sample, columns), sample.ratings(average)
    both = (stars.sum(axis=1) > 0) & np.isfinite(stated) & (stated > 0)
    return stars[both] @ np.linspace(0, 1, len(columns)) / stars[both].sum(axis=1), stated[both]


def _agreement(sample: Sample, columns: Sequence[str]) -> tuple[int, str | None]:
    """1 if some average rises with these columns in this order, -1 if it falls, else 0."""
    verdicts = {}
    for average in set(average_columns(sample)) - set(columns):
        means, stated = _means(sample, columns, average)
        if len(means) >= 8 and means.std() > 1e-9 and stated.std() > 1e-9:
            correlation = np.corrcoef(means, stated)[0, 1]
            verdicts[average] = int(correlation > 0.6) - int(correlation < -0.8)
        elif len(means):  # too few rows to correlate: the figures themselves must match
            up, down = (
                np.allclose(1 + (len(columns) - 1) * m, stated, atol=0.06)
                for m in (means, 1 - means)
            )
            verdicts[average] = int(up) - int(down)
    for verdict in (1, -1):
        for average in sample.names:
            if verdicts.get(average) == verdict:
                return verdict, average
    return 0, None


def _mismatch(sample: Sample, family: Family, average: str) -> str | None:
    """Sites publish weighted averages, so a difference is worth a note and no more."""
    low, high = min(family.levels or [0]), max(family.levels or [1])
    means, stated = _means(sample, family.columns, average)
    differs = np.abs(low + means * (high - low) - stated) > 0.1
    if stated.max() > high or differs.mean() < 0.02:
        return None
    return (
        f"{quoted(average)} is over 0.1 from the stars' own average on {differs.mean():.0%} of "
        "the rows checked. It may be a weighted figure; the stars are used."
    )
