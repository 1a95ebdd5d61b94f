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
    """The ratings in files or a frame. A model supplies the scale and the columns it was fitted to."""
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
        raise min(errors, key=lambda error: isinstance(error, NoRatings))

    needs, others = found[0].needs, []
    for part in table.parts:
        if not (missing := sorted(needs - set(table.names(part).values()))):
            continue
        if part not in table.optional or not isinstance(attempt(part), InputError):
            raise InputError(
                f"{part.name} has no {listed(missing)}, which the ratings of {first.name} are in.\n"
                "Tables that are read together need the same rating columns. Name one alone, "
                "or give a table of titles and other facts with --items."
            )
        others.append(part)
    if others:
        logger.warning(
            "Skipped %s, without %s.", listed((p.name for p in others), 10), listed(sorted(needs))
        )
    table.parts = [p for p in table.parts if p not in others]
    return found
