"""The ways by which a case can reach nestsort."""

import re
from dataclasses import replace

from harness.case import Case
from suites.jobs import piped

CALLS = ["library", "dataset"]
"""These run `benches/library` in the program's place."""
ROUTES = ["file", "pipe", *CALLS]
ONE_STREAM = re.compile(r"nestsort (sort|complex) \$IN .*> \$OUT")
ONLY_FOR_THE_PROGRAM = re.compile(r"--(ns|memory)\b")


def can_take(via: str, case: Case) -> bool:
    if via == "file":
        return True
    is_one_stream = bool(ONE_STREAM.fullmatch(case.command)) and "-join-" not in case.file
    return is_one_stream and not (via in CALLS and ONLY_FOR_THE_PROGRAM.search(case.command))


def routed(via: str, case: Case) -> Case:
    return replace(case, command=piped(case)) if via == "pipe" and can_take(via, case) else case
