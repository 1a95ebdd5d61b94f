"""The steps from files to a model, as each command that reads ratings takes them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from truestars import model_file
from truestars.cli.console import progress
from truestars.files import StrPath, check_output
from truestars.options import FitOptions, ReadOptions
from truestars.prior import Prior

if TYPE_CHECKING:
    from truestars.tables.catalogue import Catalogue


def read(
    files: Sequence[str], options: FitOptions, model: str | None = None, output: str | None = None
) -> tuple["Catalogue", Prior | None]:
    """Read the ratings and any `--model`. An `output` that cannot be written is refused first."""
    if model is not None:
        _refuse_fit_options(options)
    if output is not None:
        check_output(output, [*files, *_other_inputs(options, model)])
    prior = None if model is None else model_file.load(model)
    with progress("Reading"):
        from truestars import tables

        catalogue = tables.read(list(files), options, prior)
    if output is not None:
        check_output(output, catalogue.paths)  # a folder's files are known only now
    return catalogue, prior


def fit(catalogue: "Catalogue", options: FitOptions) -> Prior:
    with progress("Fitting"):
        from truestars import pipeline

        return pipeline.fit(catalogue, options)


def _other_inputs(options: FitOptions, model: str | None) -> list[StrPath]:
    return [path for path in (options.get("items"), options.get("later"), model) if path]


def _refuse_fit_options(options: FitOptions) -> None:
    given = [
        f"--{name}"
        for name in FitOptions.__annotations__
        if name not in ReadOptions.__annotations__ and options.get(name)
    ]
    if given:
        raise click.UsageError(
            f"--model is already fitted, so {' and '.join(given)} would have no effect. "
            "Leave out one or the other."
        )
