"""Simulated catalogues, and their reports."""

import numpy as np
import polars as pl
import pytest

from truestars.reporting import report


@pytest.fixture(scope="session")
def books():
    """Star counts drawn from a known Dirichlet, with a long tail of counts."""
    rng = np.random.default_rng(1)
    count = rng.lognormal(3.5, 2, 4000).astype(int)
    stars = rng.multinomial(count, rng.dirichlet([1, 2, 7, 12, 12], len(count)))
    return pl.DataFrame(
        {
            "title": [f"Book {number}" for number in range(len(count))],
            "year": rng.integers(1950, 2025, len(count)),
            **{f"stars_{level + 1}": stars[:, level] for level in range(5)},
        }
    )


@pytest.fixture(scope="session")
def games():
    """Thumbs drawn from a known Beta."""
    rng = np.random.default_rng(2)
    count = rng.lognormal(4, 1.5, 3000).astype(int)
    up = rng.binomial(count, rng.beta(6, 2, len(count)))
    return pl.DataFrame({"negative": count - up, "positive": up})


@pytest.fixture(scope="session")
def hostile():
    titles = [
        "=1+2",
        "<img src=x onerror=alert(1)>",
        "</script><script>alert(2)</script>",
        "[bold]Plain[/] $5 or $6",
        r"$\frac{1}{$ {{ 7 * 7 }}",
        '" onload="alert(3)',
        "白银 🐉",
        "bell\x07 \x1b[31m \u202eright \uffff",
        "W" * 5000,
    ]
    return pl.DataFrame(
        {
            "title": titles,
            "author": "<b>O'Example</b>",
            "average": np.linspace(4.9, 3.1, len(titles)).round(2),
            "count": np.arange(30, 30 + len(titles)),
        }
    )


@pytest.fixture(scope="session")
def full(books, games):
    """A report with every section."""
    return report(books, against=games)
