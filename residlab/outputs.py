"""Writing results: each file whole or not at all, and never over an input."""

import os
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from io import IOBase
from pathlib import Path

from residlab.errors import InputError

STANDARD_STREAM = "-"
# No output has these endings, so such a file was named by a slip, as in `--json old.csv new.csv`.
_TABLE_SUFFIXES = {".csv", ".tsv", ".parquet", ".xlsx", ".xls", ".jsonl", ".ndjson"}

# The device and inode, which every link to a file shares. Some network drives give every file
# inode 0, and there the full path stands in.
Identity = tuple[int, int | str]


@dataclass(frozen=True)
class Destination:
    name: str  # as the user gave it
    file: Path | None = None  # with links followed; None for a pipe or a device
    is_stdout: bool = False


def identities(inputs: Iterable[object]) -> frozenset[Identity]:
    """Of the files among these inputs, a folder's files and a redirected standard input too."""
    files: list[Path | int] = []
    for given in inputs:
        source = getattr(given, "name", None) if isinstance(given, IOBase) else given
        if not isinstance(source, str | os.PathLike):
            continue
        path = Path(os.path.expanduser(source))
        if source == STANDARD_STREAM:
            files.append(0)
        elif os.path.isdir(path):
            files += (part for part in path.rglob("*") if part.suffix not in (".html", ".md"))
        else:
            files.append(path)
    return frozenset(filter(None, map(_identity, files)))


def destinations(names: Sequence[str], inputs: frozenset[Identity]) -> list[Destination]:
    """Check every output before any work is done."""
    found = []
    claimed = set()
    for name in names:
        with _explained(name):
            place = _destination(name, inputs)
        claim = STANDARD_STREAM if place.is_stdout else place.file
        if claim is not None and claim in claimed:
            where = "standard output" if place.is_stdout else name
            raise InputError(f"Two outputs would go to {where}. Give each its own path.")
        claimed.add(claim)
        found.append(place)
    return found


def write(texts: Mapping[Destination, str]) -> None:
    """Replace the files only once every output is safely written. A closed pipe raises last."""
    drafts: dict[Path, tuple[Destination, Path]] = {}
    closed_pipe = None
    try:
        for place, text in texts.items():
            if place.file is not None:
                draft = place.file.with_name(f".residlab-{os.urandom(8).hex()}.tmp")
                drafts[draft] = place, place.file
                with _explained(place.name):
                    draft.touch(exist_ok=False)
                    with suppress(OSError):  # a new file, or a file system without modes
                        shutil.copymode(place.file, draft)
                    draft.write_bytes(_encoded(text))
        for place, text in texts.items():
            if place.file is None:
                try:
                    _stream(place, _encoded(text))
                except BrokenPipeError as error:
                    closed_pipe = error
        for draft, (place, file) in drafts.items():
            with _explained(place.name):
                draft.replace(file)
    finally:
        for draft in drafts:
            with suppress(OSError):
                draft.unlink()
    if closed_pipe:
        raise closed_pipe


def _destination(name: str, inputs: frozenset[Identity]) -> Destination:
    path = Path(os.path.expanduser(name))
    identity = _identity(1 if name == STANDARD_STREAM else path)
    if identity in inputs:
        raise InputError(f"Writing to {name} would overwrite an input. Choose another path.")
    if name == STANDARD_STREAM or (name != os.devnull and _is_stdout(path)):
        return Destination(name, is_stdout=True)
    if not name or name.endswith(("/", os.sep)) or path.is_dir():
        example = os.path.join(name, "report.html")
        raise InputError(f"'{name}' is a folder. Give a file's name, such as {example}.")
    with suppress(FileNotFoundError, NotADirectoryError):  # others, such as too long a name, count
        if not stat.S_ISREG(path.stat().st_mode):
            return Destination(name)
    if identity is not None and _TABLE_SUFFIXES.intersection(map(str.lower, path.suffixes[-2:])):
        raise InputError(f"Writing to {name} would overwrite a data file. Choose another path.")
    file = Path(os.path.realpath(path))
    if not file.parent.is_dir():
        raise InputError(
            f"Cannot write {name}: its folder does not exist. Create it, or choose another path."
        )
    if not os.access(file.parent, os.W_OK) or (identity and not os.access(file, os.W_OK)):
        raise InputError(f"Cannot write {name}: it is read-only. Choose another path.")
    return Destination(name, file)


def _identity(file: Path | int) -> Identity | None:
    """None unless this path or descriptor is a regular file."""
    with suppress(OSError, ValueError):
        found = os.stat(file)
        if stat.S_ISREG(found.st_mode):
            place = str(file) if isinstance(file, int) else os.path.realpath(file)
            return found.st_dev, found.st_ino or os.path.normcase(place)
    return None


def _is_stdout(path: Path) -> bool:
    try:
        return bool((found := path.stat()).st_ino) and os.path.samestat(found, os.fstat(1))
    except OSError:
        return False


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "replace")


def _stream(place: Destination, content: bytes) -> None:
    with _explained("standard output" if place.is_stdout else place.name):
        if place.is_stdout:
            sys.stdout.flush()
            sys.stdout.buffer.write(content)
            sys.stdout.buffer.flush()
        else:
            Path(place.name).write_bytes(content)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {name}: {error.strerror}. Choose another path.") from error
