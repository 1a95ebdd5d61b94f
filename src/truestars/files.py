"""Write a file whole or not at all, and never over an input."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from truestars.errors import OutputError

StrPath = str | os.PathLike[str]


@contextmanager
def written_whole(path: StrPath, inputs: Iterable[StrPath] = ()) -> Iterator[Path]:
    """Yield a draft to write, which replaces `path` only if the block succeeds."""
    target = Path(path).resolve()
    if target.exists() and any(Path(read).exists() and target.samefile(read) for read in inputs):
        raise OutputError(f"{path} is one of the inputs. Choose another name for the output.")
    draft = target.with_name(f".{os.urandom(4).hex()}.{target.name}")
    try:
        yield draft
        draft.replace(target)
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        draft.unlink(missing_ok=True)
