"""From a source to a catalogue: open it, recognise its columns, and read it in its form."""

import logging
from dataclasses import replace

import polars as pl

from truestars.errors import InputError
from truestars.options import ReadOptions, Source
from truestars.prior import Prior
from truestars.tables.catalogue import Catalogue
from truestars.tables.formats import Part, Table, opened
from truestars.tables.joining import with_items
from truestars.tables.logs import read_log
from truestars.tables.recognition import NoRatings, Reading, recognise, roles
from truestars.tables.summaries import read_summaries
from truestars.tables.wording import listed

logger = logging.getLogger(__name__)


def read(source: Source, options: ReadOptions, model: Prior | None = None) -> Catalogue:
    """The ratings in files or a frame. A model supplies its scale and columns as defaults."""
    separator, strict = options.get("separator"), bool(options.get("strict"))
    with opened(source, separator) as table:
        reading, sample = _recognise(table, options, model)
        problems = None
        if "rating" in reading.columns:
            frame, ratings = read_log(table, reading, sample, strict)
        else:
            frame, ratings, problems = read_summaries(table, reading, strict)
    catalogue = Catalogue(table.name, frame, ratings, problems, reading.columns, paths=table.paths)
    if options.get("items") is not None:
        with opened(options["items"], separator) as items:
            catalogue = with_items(catalogue, items, strict)
    frame = catalogue.table
    return replace(catalogue, title=roles.title_column(frame), author=roles.author_column(frame))


def _recognise(
    table: Table, options: ReadOptions, model: Prior | None
) -> tuple[Reading, pl.DataFrame]:
    """Read the first part that has ratings, and leave in the table only the parts like it."""

    def attempt(part: Part) -> tuple[Reading, pl.DataFrame] | InputError:
        sample = table.sample(part)
        try:
            return recognise(sample, options, part.name, model), sample
        except InputError as error:
            return error

    errors = []
    for first in table.parts:
        if not isinstance(found := attempt(first), InputError):
            break
        errors.append(found)
    else:
        if all(table.sample(part).is_empty() for part in table.parts):
            raise InputError(f"{table.name} has no rows.")
        raise min(errors, key=lambda error: isinstance(error, NoRatings))

    reading = found[0]
    others = [part for part in table.parts if not reading.needs <= {*table.names(part).values()}]
    for part in others:
        columns = table.names(part).values()
        is_stray = part in table.optional and reading.rating_columns.isdisjoint(columns)
        if not (is_stray and isinstance(attempt(part), InputError)):
            raise InputError(
                f"{part.name} has no {listed(sorted(reading.needs - {*columns}))}, "
                f"unlike {first.name}.\nTables that are read together need the same rating "
                "columns. Name one alone, or give a table of titles and other facts with --items."
            )
    if others:
        logger.warning("Found no ratings in %s.", listed((part.name for part in others), 10))
    table.parts = [part for part in table.parts if part not in others]
    return found
