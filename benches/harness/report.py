"""Markdown tables, printed a row at a time, and the tally of what went wrong."""

import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from harness.bench import Bench, CaseError


@dataclass(frozen=True)
class Row:
    cells: list[str]
    meets_goal: bool


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[str]
    rows: Mapping[str, Callable[[Bench], Row]]
    """How to measure each case, by its name."""
    note: Callable[[], str] | None = None


def print_cells(cells: Iterable[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_table(table: Table, names: list[str], bench: Bench) -> list[str]:
    """Measures the named rows, and returns those that failed or missed their goal."""
    note = f"{table.note()}\n\n" if table.note else ""
    print(f"\n## {table.title}\n\n{note}", end="")
    print_cells(["Case", *table.columns, "Result"])
    print_cells(["---"] * (len(table.columns) + 2))
    faults = []
    for name in names:
        try:
            row = table.rows[name](bench)
            cells, result = row.cells, "ok" if row.meets_goal else "MISSED"
        except CaseError as error:
            print(f"{name}: {error}", file=sys.stderr)
            cells, result = [""] * len(table.columns), "FAILED"
        print_cells([f"`{name}`", *cells, result])
        if result != "ok":
            faults.append(f"{name} ({result.lower()})")
    return faults
