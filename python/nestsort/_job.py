"""A checked job, and the runs that it can do."""

from __future__ import annotations

import io
import json
import logging
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _files, _keywords, _native
from ._errors import invalid_call
from ._files import Data, FilePath, OnProgress, RunOptions, Source, Sources, Targets
from ._keywords import Links, Settings
from ._results import Report, load_report, progress_listener

if TYPE_CHECKING:
    from typing_extensions import Unpack

# Up to this size, a sort ends too soon for Ctrl-C to matter.
LARGEST_MESSAGE = 1 << 20
log = logging.getLogger("nestsort")


class Job:
    """Which records to sort, and by what. It is checked once, never changes, and can be pickled or shared by threads.

    `job` is the path of a job file, a dict with the content of one, or another Job. Keywords override its settings.
    Without it they are the whole job. Any keyword for links, or `complex=True`, makes it a Complex Sort.

    Raises JobError, with all of the job's problems.
    """

    __module__ = "nestsort"

    def __init__(self, job: JobLike | None = None, *, complex: bool = False, **settings: Unpack[Settings]) -> None:
        keywords = _keywords.stated(settings, Settings.__annotations__)
        is_complex = complex or not keywords.keys().isdisjoint(Links.__annotations__)
        sections = _keywords.shared_sections(keywords, is_complex or (isinstance(job, Job) and job.is_complex))
        if job is None:
            sections["transactions"], keys = _keywords.transactions(keywords)
            self._native = _native.Job.from_keywords(_keywords.to_json(sections), keys)
        elif clashing := sorted(keywords.keys() & _keywords.TRANSACTION_KEYWORDS):
            raise invalid_call(f"{clashing[0]}= cannot be used with a job", "put the keys into the job")
        elif isinstance(job, Job):
            self._native = job._native.with_settings(_keywords.to_json(sections))
        elif isinstance(job, Mapping):
            self._native = _native.Job.from_dict(_keywords.to_json(job), _keywords.to_json(sections))
        else:
            self._native = _native.Job.from_file(os.fsdecode(job), _keywords.to_json(sections))

    @property
    def is_complex(self) -> bool:
        """Whether it orders a flat list from its links."""
        return self._native.is_complex

    def to_dict(self) -> dict[str, Any]:
        """The content of a job file that means the same."""
        return dict(json.loads(self._native.to_json()))

    def __eq__(self, other: object) -> bool:
        return self._native.to_json() == other._native.to_json() if isinstance(other, Job) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._native.to_json())

    def __repr__(self) -> str:
        return f"nestsort.Job({self.to_dict()!r})"

    def sort(self, input: Sources, output: Targets | None = None, **options: Unpack[RunOptions]) -> Report:
        """Runs as `nestsort.sort` does."""
        return self._run("sort", input, output, options)

    def sort_bytes(self, data: Data, **options: Unpack[RunOptions]) -> bytes:
        """Runs as `nestsort.sort_bytes` does."""
        data, is_complex = _files.as_bytes(data), self._native.is_complex
        if options or is_complex or len(data) > LARGEST_MESSAGE:
            output = io.BytesIO()
            self._run("complex" if is_complex else "sort", data, output, options)
            return output.getvalue()
        result, report = _native.sort_message(self._native, data, _files.BYTES_NAME)
        if report is not None:
            logged(load_report(report))
        return result

    def complex(self, input: Sources, output: Targets | None = None, **options: Unpack[RunOptions]) -> Report:
        """Runs as `nestsort.complex` does."""
        return self._run("complex", input, output, options)

    def check(self, input: Source, *, progress: OnProgress | None = None) -> Report:
        """Runs as `nestsort.check` does."""
        source = _files.native_source(input)
        return logged(load_report(_native.check(self._native, source, progress_listener(progress))))

    def emit_keys(self, input: Sources, output: Targets, **options: Unpack[RunOptions]) -> Report:
        """Runs as `nestsort.emit_keys` does."""
        return self._run("emit_keys", input, output, options)

    def emit_keys_of_part(self, data: Data, name: str = _files.BYTES_NAME) -> tuple[bytes, _native.PartSummary]:
        """The lines of `emit_keys` for one part of the data, which messages call `name`, and what it shows of the keys.

        Some faults show only in the whole. So add up the summaries of all parts, and pass the sum to `judge`.
        """
        return _native.emit_keys_of_part(self._native, (_files.as_bytes(data), name))

    def judge(self, summary: _native.PartSummary) -> None:
        """Raises the DataError that a sort of all the parts would raise, as for mixed units or a misspelt key."""
        summary._judge(self._native)

    def _run(self, operation: str, input: Sources, output: Targets | None, options: Mapping[str, Any]) -> Report:
        _keywords.refuse_unknown(options, RunOptions.__annotations__)
        files = _files.native_files(input, output, options)
        listener = progress_listener(options.get("progress"))
        return logged(load_report(*_native.run(self._native, operation, files, listener)))


JobLike: TypeAlias = Job | FilePath | Mapping[str, Any]


def logged(report: Report) -> Report:
    """Logs the notices, as the command prints them. Dropping records is what the job asked for, so it is no warning."""
    for notice in report.notices:
        log.log(logging.INFO if notice.code == "dropped" else logging.WARNING, "%s", notice.message)
    return report
