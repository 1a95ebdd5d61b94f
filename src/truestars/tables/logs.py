"""Tables with a row per rating, streamed twice: once for the scale, and once to count."""

import logging
from dataclasses import replace

import numpy as np
import polars as pl

from truestars.errors import InputError
from truestars.ratings import Ratings
from truestars.scale import Scale
from truestars.tables import cells, words
from truestars.tables.formats import FLAW, Table
from truestars.tables.item_facts import ItemFacts
from truestars.tables.keys import Numbering
from truestars.tables.problems import BadRows, Fault, first_reasons, flaw_faults, rating_faults
from truestars.tables.recognition import Reading
from truestars.tables.recognition.recognise import REPEATS
from truestars.tables.scales import scale_of_ratings
from truestars.tables.singles import Singles
from truestars.tables.tally import Tally
from truestars.tables.wording import as_options, counted, quoted

logger = logging.getLogger(__name__)


def read_log(
    table: Table, reading: Reading, sample: pl.DataFrame, strict: bool
) -> tuple[pl.DataFrame, Ratings]:
    """A row for each item, in order of first appearance, and its ratings."""
    item, rating = reading.name("item"), reading.name("rating")
    scale, worth = _survey(table, reading)
    shared = table.shared_columns()
    facts = ItemFacts(pl.DataFrame([sample[column] for column in shared]), reading)
    singles = (
        Singles(table, reading, shared) if reading.columns.keys() & {"rater", "time"} else None
    )
    needed = dict.fromkeys([*facts.columns, rating, *(singles.columns if singles else ())])

    numbering, tally, bad = Numbering(), Tally(scale), BadRows(table.name)
    used = unrated = 0
    for batch, (part, start) in table.batches([reading.expression(name) for name in needed]):
        flaws = batch.get_column(FLAW, default=None)
        keys = batch[item] if flaws is None else batch[item].set(flaws.is_not_null(), None)
        items, firsts = numbering(keys)
        facts.add(batch, items, firsts)
        values = cells.ratings(batch[rating], reading.known.top, worth)
        given = ~np.isnan(values) if scale.low <= 0 else np.abs(values) > 0  # 0 is "no rating"
        faults = rating_faults(values, batch[rating], scale)
        faults.append(Fault(items < 0, batch[item], "is empty"))
        faults += singles.read(batch) if singles else []
        faults = [replace(fault, rows=fault.rows & given) for fault in faults]
        reasons = first_reasons(flaw_faults(flaws) + faults, batch.height)
        bad.add(reasons, lambda row, part=part, start=start: (part, start + row))  # type: ignore[misc]
        unrated += int(np.count_nonzero(~given & (items >= 0)))
        sound = given if reasons is None else given & reasons.is_null().to_numpy()
        used += int(np.count_nonzero(sound))
        if singles:
            singles.keep(items, values, sound)
        else:
            tally.add(items[sound], values[sound])

    bad.settle(used + bad.count, strict, reading.describe(scale))
    if not numbering.count:
        raise InputError(f"{table.name} has column names but no rows.")
    if reading.tentative and used + unrated < REPEATS * numbering.count:
        raise _not_a_log(table.name, item, rating)
    log = singles.log() if singles else None
    if log:
        tally.add(log.item, log.rating)
    ratings = replace(tally.ratings(numbering.count), log=log)
    what = f"{counted(ratings.count.sum(), 'rating')} of {counted(len(ratings), 'item')}"
    reading.announce(f"{what} from {table.name}", ratings.scale)
    if unrated:
        logger.warning("Skipped %s with no rating in %s.", counted(unrated, "row"), quoted(rating))
    if log and (repeated := used - len(log.item)):
        logger.info("Skipped %s that the same rater later replaced.", counted(repeated, "rating"))
    return facts.table(), ratings


def _survey(table: Table, reading: Reading) -> tuple[Scale, dict[str, float]]:
    """The scale, and the worth of any words, from how often each distinct rating was given."""
    rating = reading.name("rating")

    def distinct(rows: pl.LazyFrame) -> pl.LazyFrame:
        schema = rows.collect_schema()
        rows = rows.filter(pl.col(FLAW).is_null()) if FLAW in schema else rows
        cell = pl.first().round(5) if schema[rating].is_float() else pl.first()
        return rows.group_by(cell.alias("cell")).len()

    found = [
        part.collect(
            lambda rows, part=part: distinct(table.view(part, rows, [reading.expression(rating)]))
        )  # type: ignore[misc]
        for part in table.parts
    ]
    texts = pl.concat([cells.as_text(counts["cell"]) for counts in found])
    times = pl.concat([counts["len"] for counts in found]).cast(pl.Float64).to_numpy()
    worth = words.rating_words(texts)
    values = cells.ratings(texts, reading.known.top, worth)
    return scale_of_ratings(values, times, reading.known, rating), worth


def _not_a_log(source: str, item: str, rating: str) -> InputError:
    return InputError(
        f"{source} has no column with the number of ratings, and hardly any {quoted(item)} has "
        f"more than one row.\nIf {quoted(rating)} is an average, name the number of ratings with "
        f"--count.\nIf each row is one rating: {as_options(item=item, rating=rating)}"
    )
