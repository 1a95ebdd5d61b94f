"""Paths and frames to tables whose columns have names and no meaning yet."""

from truestars.tables.formats.part import FLAW, Part
from truestars.tables.formats.sources import opened
from truestars.tables.formats.table import Place, Rows, Table

__all__ = ["FLAW", "Part", "Place", "Rows", "Table", "opened"]
