"""From what the user names (files, folders, archives, standard input, a frame) to a table."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from typing import IO

import polars as pl

from truestars.errors import InputError
from truestars.options import Source
from truestars.tables.formats import packing, text
from truestars.tables.formats.delimited import Delimited
from truestars.tables.formats.dialect import sniff
from truestars.tables.formats.frames import as_polars
from truestars.tables.formats.part import FAILURES, Part, unreadable
from truestars.tables.formats.records import json_part
from truestars.tables.formats.table import Table
from truestars.tables.wording import listed

_TABLE_NAME = re.compile(
    r"(?!readme|licen[cs]e).*\.(csv|tsv|tab|txt|dat|psv|json|jsonl|ndjson|parquet|pq|arrow|feather"
    r"|ipc|xlsx|xlsm|xlsb|xls|ods)(\.(gz|bz2|xz|zst))?",
    re.IGNORECASE,
)
_WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_JSON_START = re.compile(r"\s*(?:(?://|```).*\s+)?(?:\{\s*[\"}]|\[\s*[{\]])")
_DEEPEST = 3  # layers of packing


@contextmanager
def opened(source: Source, separator: str | None = None) -> Iterator[Table]:
    """The table in a source. Its scratch files last as long as the block."""
    names = [source] if isinstance(source, str | os.PathLike) else source
    if isinstance(names, Iterator):
        names = list(names)
    if not isinstance(names, list | tuple) or not all(
        isinstance(n, str | os.PathLike) for n in names
    ):
        yield Table("the frame", [Part("the frame", as_polars(source))], is_frame=True)
        return
    if not names:
        raise InputError("No file was given.")
    with ExitStack() as stack:
        opener = _Opener(separator, stack)
        groups = [opener.named(Path(name).expanduser()) for name in names]
        parts = [part for group in groups for part in group]
        # A folder, archive or workbook may hold other tables besides the ratings.
        optional = [part for group in groups if len(group) > 1 for part in group]
        name = f"{len(names)} files" if len(names) > 1 else _label(Path(names[0]))
        yield Table(name, parts, optional, list(opener.paths.values()))


class _Opener:
    def __init__(self, separator: str | None, stack: ExitStack) -> None:
        self.separator, self.stack = separator, stack
        self.paths: dict[Path, Path] = {}
        self.scratch: Path | None = None

    def spare(self) -> Path:
        """The path for a new scratch file."""
        if self.scratch is None:
            folder = tempfile.TemporaryDirectory(prefix="truestars-", ignore_cleanup_errors=True)
            self.scratch = Path(self.stack.enter_context(folder))
        return self.scratch / os.urandom(8).hex()

    def named(self, path: Path) -> list[Part]:
        try:
            return self._named(path)
        except (FileNotFoundError, PermissionError) as error:
            raise InputError(f"Cannot read {error.filename or path}: {error.strerror}.") from error
        except (*FAILURES, *packing.DAMAGE) as error:
            raise unreadable(_label(path), error) from error

    def _named(self, path: Path) -> list[Part]:
        if str(path) == "-":
            return self._parts(_label(path), self._copy(sys.stdin.buffer))
        if path.is_dir():
            files = [file for file in sorted(path.rglob("*")) if file.is_file()]
            tables = [file for file in files if _is_table(file.relative_to(path))]
            if not tables:
                raise InputError(f"The folder {path} has no CSV, JSON, Parquet or workbook files.")
            return [
                part for file in tables for part in self._file(file, str(file.relative_to(path)))
            ]
        if holder := next((parent for parent in path.parents if parent.is_file()), None):
            return self._file(holder, holder.name, path.relative_to(holder).as_posix())
        if not path.exists():
            raise InputError(f"There is no file {path}.")
        if path.is_file():
            return self._file(path, path.name)
        with path.open("rb") as pipe:
            return self._parts(path.name, self._copy(pipe))

    def _file(self, path: Path, name: str, member: str | None = None) -> list[Part]:
        key = path.resolve() / (member or "")
        if key in self.paths:  # named twice: its ratings count once
            return []
        self.paths[key] = path
        return self._parts(name, path.absolute(), member)

    def _parts(
        self, name: str, path: Path, member: str | None = None, depth: int = 0
    ) -> list[Part]:
        """The tables in a file, whose format is told by its content."""
        with path.open("rb") as file:
            magic = file.read(8)
        if depth > _DEEPEST:
            raise InputError(f"{name} is packed more than {_DEEPEST} times over. Unpack it first.")
        if packing.is_compressed(magic):
            return self._parts(
                name, packing.decompress(path, magic, name, self.spare()), member, depth + 1
            )
        if magic.startswith((b"PK\3\4", b"PK\5\6")):
            archive = self.stack.enter_context(packing.open_zip(path, name))
            if _WORKBOOK_MEMBERS.isdisjoint(archive.namelist()):
                files = [entry for entry in archive.namelist() if not entry.endswith("/")]
                tables = [entry for entry in files if _is_table(PurePath(entry))]
                chosen = _chosen(files if member or len(files) == 1 else tables, member, name)
                copies = {f"{name}/{entry}": self._copy(archive.open(entry)) for entry in chosen}
                return [
                    part
                    for entry, copy in copies.items()
                    for part in self._parts(entry, copy, None, depth + 1)
                ]
        if magic.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
            from truestars.tables.formats.workbooks import sheets

            found = sheets(name, path)
            return [found[sheet] for sheet in _chosen(list(found), member, name)]
        if member:
            raise InputError(f"There is no file {name}/{member}.")
        if magic.startswith(b"PAR1"):
            return [Part(name, pl.scan_parquet(path, glob=False))]
        if magic.startswith(b"ARROW1"):
            return [Part(name, pl.scan_ipc(path, glob=False))]
        return [self._text(name, path)]

    def _text(self, name: str, path: Path) -> Part:
        if (head := text.head(path)) is None:
            path = text.as_utf8(path, name, self.spare)
            head = text.head(path)
        if not head or head.isspace():
            raise InputError(f"{name} is empty.")
        if _JSON_START.match(head):
            return json_part(name, path, head, self.spare)
        return Delimited(name, path, sniff(head, self.separator, name), self.spare)

    def _copy(self, stream: IO[bytes]) -> Path:
        copy = self.spare()
        with copy.open("wb") as target:
            shutil.copyfileobj(stream, target)
        return copy


def _label(path: Path) -> str:
    return "standard input" if str(path) == "-" else path.name or str(path)


def _is_table(path: PurePath) -> bool:
    hidden = any(part.startswith((".", "_", "~$")) for part in path.parts)
    return not hidden and bool(_TABLE_NAME.fullmatch(path.name))


def _chosen(entries: list[str], member: str | None, name: str) -> list[str]:
    """All the files of an archive or sheets of a workbook, or the one that the path goes on to."""
    chosen = [entry for entry in entries if not member or f"/{entry}".endswith(f"/{member}")]
    if member and not chosen:
        raise InputError(f"{name} has no {member}. It has {listed(entries)}.")
    if not chosen:
        raise InputError(f"{name} holds no table.")
    return chosen
