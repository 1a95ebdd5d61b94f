"""Read clean tables in the three forms."""

import logging
import os
import re
import zipfile
from pathlib import Path

import numpy as np
import polars as pl

from truestars.errors import InputError
from truestars.options import ReadOptions, Source
from truestars.prior import Prior
from truestars.ratings import Log, Ratings
from truestars.scale import Scale
from truestars.tables.catalogue import Catalogue
from truestars.tables.cells import numbers


def _load(path):
    if path.suffix == ".parquet":
        return pl.read_parquet(path)
    data = path
    if path.suffix == ".zip":
        archive = zipfile.ZipFile(path)
        data = archive.read(archive.namelist()[0])
    tabs = {".tsv", ".txt"} & set(path.suffixes)
    return pl.read_csv(data, infer_schema=False, separator="\t" if tabs else ",")


def _table(source):
    if isinstance(source, str | os.PathLike):
        source = [source]
    if isinstance(source, list | tuple):
        paths = [Path(path) for path in source]
        return paths[0].name, pl.concat(map(_load, paths), how="diagonal_relaxed"), paths
    return "the frame", pl.DataFrame(source), []


def read(source: Source, options: ReadOptions, model: Prior | None = None) -> Catalogue:
    name, table, paths = _table(source)

    def named(pattern):
        return next((c for c in table.columns if re.fullmatch(pattern, c, re.I)), None)

    scale = Scale(*options["scale"]) if options.get("scale") else model and model.scale
    stars = options.get("stars")
    if not any(options.get(key) for key in ("stars", "average", "count", "rating")):
        stars = [c for k in range(1, 11) if (c := named(rf"(rat|sco|star)\D*{k}|{k} star"))]
        stars = stars or [c for side in ("neg", "pos") if (c := named(side + ".*"))]
    average = options.get("average") or named("average.*") or named("rating")
    count = options.get("count") or named(".*total|count|ratings?_count|numvotes|usersrated|ratings")
    if stars:
        counts = table.select(numbers(table[c]).fill_null(0).clip(0) for c in stars).to_numpy()
        scale = scale or (Scale(0, 1) if len(stars) == 2 else Scale(1, len(stars)))
        ratings, columns = Ratings.from_stars(scale, counts), {"stars": list(stars)}
    elif average and count:
        n = numbers(table[count]).fill_null(0).clip(0).to_numpy()
        mean = np.where(n > 0, numbers(table[average]).to_numpy(), np.nan)
        scale = scale or (Scale(1, 5, 5) if np.nanmax(mean) <= 5 else Scale(1, 10, 10))
        ratings, columns = Ratings(scale, n, mean), {"average": average, "count": count}
    elif average and (item := options.get("item") or named("(movie|item|book)_?id|item")):
        rating = options.get("rating") or average
        values, items = numbers(table[rating]).to_numpy(), table[item].unique(maintain_order=True)
        row = table[item].replace_strict(items, np.arange(len(items))).to_numpy()
        step = 1 if np.all(values % 1 == 0) else 0.5
        scale = scale or Scale(step, 5)
        counts = np.zeros((len(items), round(scale.span / step) + 1))
        np.add.at(counts, (row, ((values - scale.low) / step).round().astype(int)), 1)
        ratings, columns = Ratings.from_stars(scale, counts), {"item": item, "rating": rating}
        if options.get("rater") or options.get("time"):
            names, rater, time = (), None, None
            if options.get("rater"):
                names, rater = np.unique(table[options["rater"]].cast(pl.String), return_inverse=True)
            if options.get("time"):
                time = numbers(table[options["time"]]).to_numpy()
            log = Log(row, values, rater, list(names), time)
            ratings = Ratings(**{**vars(ratings), "log": log})
        table = items.to_frame()
        if options.get("items") is not None:
            table = table.join(_table(options["items"])[1], on=item, how="left", maintain_order="left")
    else:
        raise InputError(f"{name} has no ratings that can be recognised.")
    logging.getLogger(__name__).info("Read %s as %s, from %s.", name, columns, ratings.scale)
    return Catalogue(name, table, ratings, None, columns, named("title|name"), named("authors?"), paths)
