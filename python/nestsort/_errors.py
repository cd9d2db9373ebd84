"""The exceptions. Each keeps its details in its `__dict__`, which is what pickling copies."""

import errno
import json
import sys
from collections.abc import Sequence
from dataclasses import replace

from ._results import Message, load

# What messages call a job that was given as text. Here that text was made from a dict or keywords.
UNSEEN_FILE = "<job>"


class Error(Exception):
    """nestsort refused a job or its data. Branch on `code`, which later releases keep."""

    __module__ = "nestsort"

    code: str = "internal"
    message: str = ""
    hint: str | None = None
    file: str | None = None
    line: int | None = None
    column: int | None = None
    record: int | None = None
    field: str | None = None
    value: str | None = None
    problems: Sequence[Message] = ()
    """All that is wrong. The attributes above, but for `code`, are those of the first."""


class JobError(Error):
    """The call or the job is wrong, whatever the data."""

    __module__ = "nestsort"


class DataError(Error):
    """The input is malformed or does not fit the job."""

    __module__ = "nestsort"


class UnsortedError(DataError):
    """A check found records out of order."""

    __module__ = "nestsort"


CLASSES = {"job": JobError, "data": DataError, "unsorted": UnsortedError}
# For failures that the crate found by itself, by their `io::ErrorKind` or else their code.
NUMBERS = {
    "NotFound": errno.ENOENT,
    "PermissionDenied": errno.EACCES,
    "IsADirectory": errno.EISDIR,
    "ResourceBusy": errno.EBUSY,
    "OutOfMemory": errno.ENOMEM,
    "out-of-memory": errno.ENOMEM,
}


def from_native(text: str) -> Exception:
    """The exception for an error of the crate. The native module calls this."""
    details = json.loads(text)
    code, number = details["code"], details["os_error"]
    problems = [load(Message, message) for message in details["messages"]]
    problems = [replace(own, file=None, line=None, column=None) if own.file == UNSEEN_FILE else own for own in problems]
    if details["kind"] != "system" or code == "internal":
        return described(CLASSES.get(details["kind"], Error)("\n".join(map(str, problems))), code, problems)
    words = str(problems[0])
    if number is None:
        return described(OSError(NUMBERS.get(details["io_kind"] or code, errno.EIO), words), code, problems)
    # From the number, OSError chooses its subclass, such as FileNotFoundError.
    words = words.replace(f" (os error {number})", "")
    error = OSError(0, words, None, number) if sys.platform == "win32" else OSError(number, words)
    return described(error, code, problems)


def invalid_call(message: str, hint: str) -> Exception:
    problem = Message("invalid-call", message, hint)
    return described(JobError(str(problem)), problem.code, [problem])


def described(error: Exception, code: str, problems: list[Message]) -> Exception:
    vars(error).update(vars(problems[0]), code=code, problems=problems)
    del vars(error)["count"]
    return error
