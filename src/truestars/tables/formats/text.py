"""Bytes to text."""

import codecs
import re
from pathlib import Path

from truestars.errors import InputError

_HEAD_BYTES = 1 << 18
# Left free, the detector takes short Windows-1252 files for other code pages.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252"]


def head(path: Path) -> str | None:
    """The start of a file, if that is UTF-8 text."""
    with path.open("rb") as file:
        start = file.read(_HEAD_BYTES)
    try:
        text = codecs.getincrementaldecoder("utf-8-sig")().decode(start)
    except UnicodeDecodeError:
        return None
    controls = re.findall(r"[\0-\x08\x0e-\x1a]", text[:4000])
    return text if len(controls) <= len(text[:4000]) / 8 else None


def is_utf8(path: Path) -> bool:
    with path.open(encoding="utf-8") as file:
        try:
            while file.read(_HEAD_BYTES):
                pass
        except UnicodeDecodeError:
            return False
    return True


def as_utf8(path: Path, name: str, copy: Path) -> Path:
    """Copy a file into UTF-8."""
    from charset_normalizer import from_path

    match = from_path(path, cp_isolation=_ENCODINGS, threshold=1).best()
    if match is not None:
        copy.write_bytes(str(match).encode())
    if match is None or head(copy) is None:
        raise InputError(
            f"{name} is not a table: it is binary, or text in an encoding other than UTF-8, UTF-16 "
            "and Windows-1252. Give CSV, TSV, JSON, JSON Lines, Parquet, Arrow or a workbook."
        )
    return copy
