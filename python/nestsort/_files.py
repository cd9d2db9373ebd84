"""Paths, bytes and file objects, in the forms that the native module takes."""

import errno
import io
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol, TypeAlias, TypedDict

from ._errors import invalid_call
from ._results import Progress

BYTES_NAME = "<bytes>"
PACKED_SUFFIX = re.compile(r"(\.(gz|bz2|xz|zst))+$", re.IGNORECASE)


class Readable(Protocol):
    def read(self, size: int, /) -> bytes | None: ...


class Writable(Protocol):
    def write(self, data: bytes, /) -> object: ...


FilePath: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = bytes | bytearray | memoryview
Source: TypeAlias = FilePath | Data | Readable
Target: TypeAlias = FilePath | Writable
Sources: TypeAlias = Source | Iterable[Source]
Targets: TypeAlias = Target | Iterable[Target]
OnProgress: TypeAlias = Callable[[Progress], object]


class RunOptions(TypedDict, total=False):
    """The keywords that belong to one run, and not to its job."""

    in_place: bool
    errors: Target | None
    reasons: Target | None
    dropped: Target | None
    report: Target | None
    progress: OnProgress | None


class Stream:
    """A binary file object whose reads give bytes, and whose writes take all that they are given."""

    def __init__(self, file: Any) -> None:
        if isinstance(file, io.TextIOBase):
            raise TypeError("nestsort needs a binary file: open it with 'rb' or 'wb', or pass its .buffer")
        self.file = file

    def read(self, size: int) -> bytes:
        data = self.file.read(size)
        if data is None:
            raise BlockingIOError(errno.EAGAIN, "nestsort cannot wait for a non-blocking file")
        if isinstance(data, str):
            raise TypeError("nestsort needs a binary file, but read() gave str")
        return as_bytes(data)

    def write(self, data: bytes) -> None:
        # Only a raw file may take less than all. Other objects return what they like.
        if not isinstance(self.file, io.RawIOBase):
            self.file.write(data)
            return
        while data:
            count = self.file.write(data)
            if not count:
                raise BlockingIOError(errno.EAGAIN, "nestsort cannot wait for a file that takes no bytes")
            data = data[count:]

    def flush(self) -> None:
        if hasattr(self.file, "flush"):
            self.file.flush()

    def to_native(self) -> tuple["Stream", str, int | None]:
        name = getattr(self.file, "name", None)
        name = os.fsdecode(name) if name and isinstance(name, str | bytes | os.PathLike) else "<stream>"
        # An object such as gzip.open gives has the name of the packed file behind it, but its bytes are plain.
        if not isinstance(getattr(self.file, "raw", self.file), io.FileIO):
            name = PACKED_SUFFIX.sub("", name)
        return self, name.encode(errors="replace").decode(), self.descriptor()

    def descriptor(self) -> int | None:
        # Asking would move such a file from memory to disk.
        if isinstance(self.file, tempfile.SpooledTemporaryFile):
            return None
        try:
            return int(self.file.fileno())
        except (AttributeError, NotImplementedError, OSError):
            return None


def as_bytes(data: Data) -> bytes:
    """Copies what another thread could change during the run."""
    if isinstance(data, str):
        raise TypeError("nestsort sorts bytes, not str: pass text.encode()")
    return data if isinstance(data, bytes) else memoryview(data).tobytes()


def native_source(source: Any, name: str = BYTES_NAME) -> object:
    if isinstance(source, bytes | bytearray | memoryview):
        return as_bytes(source), name
    return native_file(source, "read", "an input is a path, bytes or a binary file")


def native_target(target: Any) -> object:
    return None if target is None else native_file(target, "write", "an output is a path or a binary file")


def native_file(file: Any, method: str, rule: str) -> object:
    # Some classes of paths have methods that are named as a file's.
    if isinstance(file, str | os.PathLike):
        return os.fsdecode(file)
    if hasattr(file, method):
        return Stream(file).to_native()
    raise TypeError(f"{rule}, not {type(file).__name__}")


def as_list(files: Any) -> list[Any]:
    is_one = isinstance(files, str | bytes | bytearray | memoryview | os.PathLike | Mapping)
    is_one = is_one or hasattr(files, "read") or hasattr(files, "write") or not isinstance(files, Iterable)
    return [files] if is_one else list(files)


def native_files(inputs: Sources, output: Targets | None, options: Mapping[str, Any]) -> dict[str, Any]:
    sources, targets = as_list(inputs), [] if output is None else as_list(output)
    if not targets and not options.get("in_place"):
        raise invalid_call("the result would go nowhere", "give an output or in_place=True, or call sort_bytes")
    others = {name: options.get(name) for name in ("errors", "reasons", "dropped", "report")}
    files = [*sources, *targets, *others.values()]
    streams = [id(file) for file in files if not isinstance(file, str | Data | os.PathLike | None)]
    if len(set(streams)) < len(streams):
        raise invalid_call("one file object is given twice", "give each input and output its own")
    return {
        "inputs": [native_source(source) for source in sources],
        "outputs": [native_target(target) for target in targets],
        "in_place": bool(options.get("in_place")),
        **{name: native_target(target) for name, target in others.items()},
    }
