"""Files and frames to ratings.

`formats` opens a source as a table, `recognition` decides from a sample what its columns mean, and
`summaries` (a row per item) or `logs` (a row per rating) reads all of it that way.
"""

from truestars.tables.catalogue import Catalogue
from truestars.tables.cells import numbers
from truestars.tables.names import find_column
from truestars.tables.reader import read
from truestars.tables.recognition import Reading, recognise

__all__ = ["Catalogue", "Reading", "find_column", "numbers", "read", "recognise"]
