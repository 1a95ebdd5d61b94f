"""Time the Python interface, and print the seconds: JOB BOOKS.csv

The clock leaves out imports and reading the file, as it does for the peers of these jobs.
"""

import sys
import time
from functools import partial

import polars as pl

import truestars


def fit_and_score(books, **options):
    truestars.fit(books, **options).score(books)


def rate_each(books):
    model = truestars.load("goodreads")
    for average, count in books.select("Rating", "RatingDistTotal").iter_rows():
        model.rate(average, count)


JOBS = {
    "polars": (lambda books: books, fit_and_score),
    "pandas": (pl.DataFrame.to_pandas, fit_and_score),
    "arrow": (pl.DataFrame.to_arrow, fit_and_score),
    "dirichlet": (lambda books: books, partial(fit_and_score, method="dirichlet")),
    "dirichlet-all": (lambda books: books, partial(fit_and_score, method="dirichlet", settled=1)),
    "rate": (lambda books: books, rate_each),
}

convert, job = JOBS[sys.argv[1]]
table = pl.read_csv(sys.argv[2], schema_overrides={"ISBN": pl.String})
job(convert(table.head(500)))  # truestars imports on first use
frame = convert(table)
start = time.perf_counter()
job(frame)
print(time.perf_counter() - start)
