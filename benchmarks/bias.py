"""The figures of docs/bias.md: what the corrections for early praise and lenient raters gain.

python benchmarks/bias.py DATA_FOLDER
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

import truestars
from truestars import methods, pipeline, scoring, tables

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import worlds


def later_votes(data):
    """Fit on half of the titles in both files; judge the other half's barely rated ones."""
    options = {"item": "tconst", "later": data / "other/imdb-2019.csv.gz"}
    ratings = pipeline.prepared(tables.read(data / "other/imdb-2017.tsv.gz", options), options)
    again = tables.read(options["later"], {}).table["tconst"].implode()
    first = tables.read(data / "other/imdb-2017.tsv.gz", {}).table["tconst"]
    ratings = ratings.take(first.is_in(again).to_numpy())
    half = np.random.default_rng(0).random(len(ratings)) < 0.5
    seen, unseen = ratings.take(half), ratings.take(~half)
    judged = (unseen.count <= 50) & (unseen.later.count >= np.maximum(unseen.count, 20))
    plain, unseen = replace(seen, later=None), unseen.take(judged)
    truth = unseen.later.average
    print(f"| {len(truth):,} titles | Squared error | 90% interval held |\n|---|---|---|")
    print(f"| raw average | {np.mean((unseen.average - truth) ** 2):.2f} | |")
    for name, prior in {
        "the post": methods.fit(plain, "beta"),
        "adaptive": methods.fit(plain),
        "adaptive with --later": methods.fit(seen),
    }.items():
        result = scoring.score(prior, unseen)
        error, held = np.mean((result.score - truth) ** 2), worlds.held(result, truth)
        print(f"| {name} | {error:.2f} | {held:.0%} |")


def held_out_raters(data):
    print("\n| Log | Without --rater | With it |\n|---|---|---|")
    for file, item, rater in (
        ("other/movielens-ratings.csv", "movieId", "userId"),
        ("goodreads/post-user-ratings", "Name", "ID"),
    ):
        check = truestars.evaluate(data / file, item=item, rater=rater).raters
        print(f"| {file} | {check.plain:.1%} | {check.corrected:.1%} |")


def simulated():
    print("\n| Simulated log | Error with the correction, over without |\n|---|---|")
    for name, world in {
        "lenient raters gather": worlds.with_raters,
        "raters do not differ": lambda seed: worlds.with_raters(seed, spread=0),
        "first ratings flatter": worlds.with_times,
        "first ratings are fair": lambda seed: worlds.with_times(seed, flattery=0),
    }.items():
        errors = [
            (worlds.error(ratings, truth), worlds.error(replace(ratings, log=None), truth))
            for ratings, truth, *_ in map(world, range(1, 6))
        ]
        print(f"| {name} | {np.divide(*np.sum(errors, axis=0)):.3f} |")


if __name__ == "__main__":
    later_votes(Path(sys.argv[1]))
    held_out_raters(Path(sys.argv[1]))
    simulated()
