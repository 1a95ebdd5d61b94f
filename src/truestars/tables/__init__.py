"""Files and frames to ratings."""

from truestars.tables.catalogue import Catalogue
from truestars.tables.cells import numbers
from truestars.tables.names import find_column
from truestars.tables.reader import read

__all__ = ["Catalogue", "find_column", "numbers", "read"]
