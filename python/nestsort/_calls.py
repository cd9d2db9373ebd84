"""The calls that make a job and run it once."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from . import _files, _keywords, _native
from ._errors import Error
from ._files import Data, OnProgress, RunOptions, Source, Sources, Targets
from ._job import Job, JobLike
from ._keywords import InputSettings, Keywords, Settings
from ._results import Message, Outline, Report, load_outline, progress_listener

if TYPE_CHECKING:
    from typing_extensions import Unpack

NO_LIMIT = 2**63 - 1


def sort(
    input: Sources, output: Targets | None = None, *, job: JobLike | None = None, **keywords: Unpack[Keywords]
) -> Report:
    """Sorts records within their parents, in bounded memory.

    An input is a path, bytes or a binary file, and several are joined. An output is a binary file, or a path, which
    appears whole or not at all. With `in_place=True`, each input is replaced by its own result.

    Raises JobError, DataError or OSError. An exception from a file object or from `progress` is raised as itself.
    """
    ready, options = prepare(job, keywords)
    return ready.sort(input, output, **options)


def sort_bytes(data: Data, *, job: JobLike | None = None, **keywords: Unpack[Keywords]) -> bytes:
    """Gives `data` sorted. With keywords for links, or the job of a Complex Sort, it orders as `complex` does."""
    ready, options = prepare(job, keywords)
    return ready.sort_bytes(data, **options)


def complex(
    input: Sources, output: Targets | None = None, *, job: JobLike | None = None, **keywords: Unpack[Keywords]
) -> Report:
    """Orders a flat list from its links, so that each record's children follow it. Files are as for `sort`."""
    ready, options = prepare(job, keywords, is_complex=True)
    return ready.complex(input, output, **options)


def emit_keys(input: Sources, output: Targets, *, job: JobLike | None = None, **keywords: Unpack[Keywords]) -> Report:
    """Writes each record of JSON Lines after its key in hexadecimal and a tab, for another system to sort."""
    ready, options = prepare(job, keywords)
    return ready.emit_keys(input, output, **options)


def check(
    input: Source, *, job: JobLike | None = None, progress: OnProgress | None = None, **settings: Unpack[Settings]
) -> Report:
    """Raises UnsortedError, which names the first record that is out of order, if a sort would change the input."""
    return as_job(job, settings).check(input, progress=progress)


def inspect(input: Source, *, progress: OnProgress | None = None, **settings: Unpack[InputSettings]) -> Outline:
    """Reads an input to its end, and describes its records and fields."""
    sections = _keywords.shared_sections(_keywords.stated(settings, InputSettings.__annotations__), is_complex=False)
    source = _files.native_source(input)
    return load_outline(*_native.inspect(_keywords.to_json(sections), source, progress_listener(progress)))


def validate(
    job: JobLike | None = None, *, against: Source | None = None, **settings: Unpack[Settings]
) -> list[Message]:
    """Every problem of a job, or an empty list. With `against`, the job also runs on that input, writing nothing."""
    try:
        ready = as_job(job, settings)
        if against is not None and ready.is_complex:
            ready.complex(against, Discard(), errors=Discard())
        elif against is not None:
            ready.sort(against, Discard())
    except Error as error:
        if error.code == "internal":
            raise
        return list(error.problems)
    return []


class Discard:
    def write(self, data: bytes) -> None:
        pass


def prepare(job: JobLike | None, keywords: Mapping[str, Any], is_complex: bool = False) -> tuple[Job, dict[str, Any]]:
    """The job that the keywords make, and those of them that belong to the run."""
    _keywords.refuse_unknown(map(_keywords.keyword_of, keywords), Keywords.__annotations__)
    options = {name: value for name, value in keywords.items() if name in RunOptions.__annotations__}
    settings = {name: value for name, value in keywords.items() if name not in options}
    # This lets a transaction without keys name what is set aside whole.
    if job is None and options.get("errors") is not None and settings.get("max_errors") is None:
        settings["max_errors"] = NO_LIMIT
    return as_job(job, settings, is_complex), options


def as_job(job: JobLike | None, settings: Mapping[str, Any], is_complex: bool = False) -> Job:
    return job if isinstance(job, Job) and not settings else Job(job, complex=is_complex, **settings)
