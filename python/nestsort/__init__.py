"""Sorts the records inside nested XML, JSON, JSON Lines and CSV, changing no byte.

    >>> import nestsort
    >>> nestsort.sort_bytes(b'{"lines": [{"qty": 9.0}, {"qty": 10}]}', at={"lines": "qty(d)"})
    b'{"lines": [{"qty": 10}, {"qty": 9.0}]}'

Settings are keywords with the names of the command's flags. A `Job` holds them, checked, for any number of runs.
"""

from ._calls import check, complex, emit_keys, inspect, sort, sort_bytes, validate
from ._errors import DataError, Error, JobError, UnsortedError
from ._job import Job
from ._keywords import Transaction
from ._native import VERSION as _VERSION
from ._native import PartSummary
from ._results import Counts, FieldOutline, InvalidValues, Message, Outline, Progress, Report, TransactionOutline

__version__ = _VERSION
__all__ = [
    "Counts",
    "DataError",
    "Error",
    "FieldOutline",
    "InvalidValues",
    "Job",
    "JobError",
    "Message",
    "Outline",
    "PartSummary",
    "Progress",
    "Report",
    "Transaction",
    "TransactionOutline",
    "UnsortedError",
    "check",
    "complex",
    "emit_keys",
    "inspect",
    "sort",
    "sort_bytes",
    "validate",
]
