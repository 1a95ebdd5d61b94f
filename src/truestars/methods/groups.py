"""What authors, series, years and other groups add to an item's prior mean.

Each column's effects are normal around 0, with a variance of that column's own. The fit goes round
three steps until nothing moves: the effects by ridge regression, their variances by MacKay's update
(1992), and the curves from what the effects leave over.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg

from truestars.methods import curves
from truestars.methods.bands import Bands
from truestars.methods.curves import Between, Shape, Within
from truestars.methods.optimise import not_converged
from truestars.prior import LabelEffects, Trend
from truestars.ratings import Floats, Labels, Mask, Numbers

MAX_ROUNDS = 300
TOLERANCE = 2e-3  # of the spread between items
MOST_POINTS = 10  # on a trend


@dataclass(frozen=True)
class Column:
    """A column as a matrix of items by values. A row sums to 1, or is empty if the cell is."""

    matrix: sparse.csr_array
    items: Floats  # how many items have each value
    points: Floats | None = None  # where a trend's values sit

    @classmethod
    def of(cls, group: Labels | Numbers, rows: Mask, copies: Floats) -> "Column":
        points = None
        if isinstance(group, Labels):
            share = 1 / np.bincount(group.item, minlength=len(rows))[group.item]
            shape = len(rows), len(group.names)
            matrix = sparse.csr_array((share, (group.item, group.label)), shape)[rows]
        else:
            points, matrix = _between_points(group.values[rows], copies)
        return cls(matrix, copies @ matrix.sign(), points)

    @property
    def shared(self) -> Mask:
        return self.items > 1

    @property
    def private(self) -> Floats:
        """How much of the column's variance each item has to itself, with no one to learn from."""
        return np.asarray(self.matrix.power(2) @ ~self.shared + (np.diff(self.matrix.indptr) == 0))


def fit(
    groups: Mapping[str, Labels | Numbers],
    rows: Mask,
    bands: Bands,
    count: Floats,
    average: Floats,
    within: Within | None,
    shape: Shape,
    span: float,
) -> tuple[Shape, list[LabelEffects], list[Trend]]:
    """Split the spread that `shape` found among the groups. Returns what is left of it, too."""
    columns = [Column.of(group, rows, bands.copies) for group in groups.values()]
    design = sparse.hstack([column.matrix[:, column.shared] for column in columns], format="csr")
    across = design.T.tocsr()
    owner = np.repeat(np.arange(len(columns)), [column.shared.sum() for column in columns])
    private = np.column_stack([column.private for column in columns])
    probes = _probes(len(owner), overlapping=np.diff(design.indptr).max() > 1)

    unit = float(shape.at(bands.position).spread ** 2 @ bands.items / bands.items.sum())
    variances = np.where(np.bincount(owner, minlength=len(columns)) > 0, unit / 2 / len(columns), 0)
    shape = replace(shape, weight=2 * shape.weight)
    # In units of each effect's prior standard deviation, so that a variance of 0 is no trouble.
    solved = np.zeros((1 + len(probes), len(owner)))
    for _ in range(MAX_ROUNDS):
        here, explained = shape.at(bands.position), private @ variances
        precision = 1 / (
            (here.spread**2)[bands.band] + here.variance[bands.band] / count + explained
        )
        weighted = bands.copies * precision
        surprise = average - here.mean[bands.band]
        deviation = np.sqrt(variances)[owner]
        gram = across @ (sparse.diags_array(weighted) @ design)
        system = gram * deviation * deviation[:, None] + sparse.eye_array(len(owner))
        targets = np.vstack([deviation * (across @ (weighted * surprise)), probes])
        solved = _solve(system.tocsr(), targets, solved)
        shift = design @ (deviation * solved[0])

        # Hutchinson's estimates of the traces that count how many effects the data has pinned down.
        pinned = np.bincount(owner, 1 - (probes * solved[1:]).mean(axis=0), len(columns))
        leverage = precision * (
            (design @ (deviation * solved[1:]).T) * (design @ (deviation * probes).T)
        ).mean(axis=1)
        # The extra degree of freedom takes a column with no real effect all the way to 0.
        ratio = np.bincount(owner, solved[0] ** 2, len(columns)) / (np.maximum(pinned, 0) + 1)
        between = replace(
            Between.of(bands, average - shift),
            degrees=(bands.items - bands.total(leverage)).clip(0, bands.items),
            explained=bands.mean(explained),
        )
        refitted = curves.fit(bands, shape.knots, between, within)
        moved = max(
            np.abs(variances * (ratio - 1)).max() / unit,
            np.abs(refitted.mean - shape.mean).max() / np.sqrt(unit),
        )
        if moved < TOLERANCE:
            break
        variances, shape = variances * ratio, refitted
    else:
        raise not_converged()

    labels, trends = [], []
    residual = weighted * (surprise - shift)
    for index, (name, group) in enumerate(groups.items()):
        column, variance = columns[index], variances[index]
        effect = variance * (residual @ column.matrix)
        effect[column.shared] = (deviation * solved[0])[owner == index]
        told = variance * (weighted @ column.matrix.power(2))
        error = span * np.sqrt(variance * np.where(column.shared, 1 / (1 + told), 1 - told))
        spread = float(span * np.sqrt(variance))
        if isinstance(group, Labels):
            seen = np.flatnonzero(column.items)
            figures = (span * effect[seen], error[seen], column.items[seen])
            names = [group.names[label] for label in seen.tolist()]
            rounded = (figure.round(6).tolist() for figure in figures)
            if names:
                labels.append(LabelEffects(name, group.separator, spread, names, *rounded))
        elif column.points is not None and len(column.points):
            points = column.points.tolist()
            trends.append(Trend(name, spread, points, (span * effect).tolist(), error.tolist()))
    return shape, labels, trends


def _between_points(values: Floats, copies: Floats) -> tuple[Floats, sparse.csr_array]:
    """Points at even quantiles of the numbers, and each item's shares of the two around it."""
    known = np.flatnonzero(np.isfinite(values))
    if not len(known):
        return np.empty(0), sparse.csr_array((len(values), 0))
    number = int(np.clip(np.log2(copies[known].sum() / 10), 2, MOST_POINTS))
    # The ends stop short of the extremes, so that a mistyped year cannot bend the trend.
    levels = np.linspace(0.005, 0.995, number)
    points = np.unique(
        np.quantile(values[known], levels, weights=copies[known], method="inverted_cdf")
    )
    place = np.interp(values[known], points, np.arange(len(points)))
    left = place.astype(np.intp)
    shares = np.concatenate([1 - (place - left), place - left])
    at = np.tile(known, 2), np.concatenate([left, np.minimum(left + 1, len(points) - 1)])
    return points, sparse.csr_array((shares, at), (len(values), len(points)))


def _probes(values: int, overlapping: bool) -> Floats:
    """Signs for the trace estimates. They go with the sorted values, so row order cannot matter."""
    number = int(np.clip(50_000 // max(values, 1), 1, 8)) if overlapping else 1
    return np.random.default_rng(0).choice([-1.0, 1.0], (number, values))


def _solve(system: sparse.csr_array, targets: Floats, guesses: Floats) -> Floats:
    jacobi = sparse.diags_array(1 / system.diagonal())
    solved = np.empty_like(targets)
    for row, (target, guess) in enumerate(zip(targets, guesses, strict=True)):
        solved[row], failed = cg(system, target, guess, rtol=1e-8, M=jacobi, maxiter=5000)
        if failed:
            raise not_converged()
    return solved
