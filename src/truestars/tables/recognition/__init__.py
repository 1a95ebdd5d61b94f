"""From a sample of a table to a reading of it: by names, then values, then their agreement."""

from truestars.tables.recognition.reading import Reading
from truestars.tables.recognition.recognise import recognise
from truestars.tables.recognition.refusals import NoRatings

__all__ = ["NoRatings", "Reading", "recognise"]
