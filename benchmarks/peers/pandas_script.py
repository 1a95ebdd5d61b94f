"""The post's analysis as an analyst would script it: SHARDS_FOLDER OUT.csv"""

import sys
from pathlib import Path

import dirichlet
import numpy as np
import pandas as pd
from scipy import stats

folder, output = sys.argv[1:]
books = pd.concat(
    [pd.read_csv(path, dtype={"ISBN": str}) for path in sorted(Path(folder).glob("*.csv"))],
    ignore_index=True,
)
stars = np.column_stack(
    [books[f"RatingDist{star}"].str.removeprefix(f"{star}:").astype(int) for star in range(1, 6)]
)
values = np.arange(1, 6)
count, total = stars.sum(axis=1), stars @ values

# A Dirichlet needs shares above zero, so every star gets half a vote.
settled = count >= 50
shares = stars[settled] + 0.5
alpha = dirichlet.mle(shares / shares.sum(axis=1, keepdims=True))
smoothed = (total[settled] + alpha @ values) / (count[settled] + alpha.sum())
a, b, _, _ = stats.beta.fit(smoothed, floc=1, fscale=4)

up, down = a + (total - count) / 4, b + (5 * count - total) / 4
books["score"] = 1 + 4 * up / (up + down)
books["low"] = stats.beta.ppf(0.05, up, down, loc=1, scale=4)
books["high"] = stats.beta.ppf(0.95, up, down, loc=1, scale=4)
books["percentile"] = 100 * stats.beta.cdf(books["score"], a, b, loc=1, scale=4)
books["ratings"] = count
books = books.sort_values("score", ascending=False)
books["rank"] = np.arange(1, len(books) + 1)
books.to_csv(output, index=False)
