"""What calls return. Each class has the members of the JSON that the command prints."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Message:
    """One problem or notice. Later releases keep the words of `code`, and may change those of `message`."""

    code: str
    message: str
    hint: str | None = None
    file: str | None = None
    line: int | None = None
    column: int | None = None
    record: int | None = None
    field: str | None = None
    value: str | None = None
    count: int | None = None

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}:{self.column}: " if self.file and self.line else ""
        return place + self.message + (f"\nhelp: {self.hint}" if self.hint else "")


@dataclass(frozen=True)
class Counts:
    """The records of one transaction."""

    read: int
    moved: int
    dropped: int
    set_aside: int


@dataclass(frozen=True)
class InvalidValues:
    """The values of one key that `invalid=null` turned into null."""

    transaction: str
    field: str
    count: int
    first: str


@dataclass(frozen=True)
class Report:
    """What a run did. `changed` has the files replaced in place, and `absent` the optional names not found."""

    transactions: dict[str, Counts]
    spilled_runs: int
    seconds: float
    absent: list[str]
    invalid: list[InvalidValues]
    notices: list[Message]
    changed: list[Path]
    unmatched: int | None = None

    @property
    def dropped(self) -> int:
        """The records of all transactions that `unique` or `limit` left out."""
        return sum(counts.dropped for counts in self.transactions.values())

    @property
    def set_aside(self) -> int:
        """The bad records of all transactions."""
        return sum(counts.set_aside for counts in self.transactions.values())


@dataclass(frozen=True)
class Progress:
    """How far a run has come. No count ever falls, and a sort ends when `written` nears `read`, both in bytes."""

    phase: Literal["reading", "merging", "linking", "writing"]
    read: int
    merged: int
    linked: int
    written: int


@dataclass(frozen=True)
class FieldOutline:
    """One value of a record. `type` is the narrowest that fits all of its values."""

    path: str
    type: str
    doubtful: bool
    nulls: int
    sample: str | None


@dataclass(frozen=True)
class TransactionOutline:
    """One kind of record, with the lists inside it."""

    name: str
    path: str
    relative_path: str
    records: int
    members: bool
    with_: str | None
    tentative: bool
    possible_parents: list[str]
    incomplete: bool
    fields: list[FieldOutline]
    transactions: list["TransactionOutline"]


@dataclass(frozen=True)
class Outline:
    """The records and fields of an input. It prints as `tree`, and `job` is the text of a job file to start from."""

    format: str
    transactions: list[TransactionOutline]
    tree: str
    job: str

    def __str__(self) -> str:
        return self.tree


def load(kind: type[T], members: dict[str, Any], **given: Any) -> T:
    """A `kind` with the members of a JSON object, but for those that are `given`."""
    named = {name.replace("-", "_"): value for name, value in members.items()} | given
    return kind(**{field.name: named[field.name] for field in fields(kind) if field.name in named})  # type: ignore[arg-type]


def load_report(text: str, changed: Iterable[Path] = ()) -> Report:
    report, notices = json.loads(text)
    return load(
        Report,
        report,
        transactions={name: load(Counts, counts) for name, counts in report["transactions"].items()},
        invalid=[load(InvalidValues, key) for key in report["invalid"]],
        notices=[load(Message, notice) for notice in notices],
        changed=list(changed),
    )


def load_outline(text: str, tree: str, job: str) -> Outline:
    def transactions(parent: dict[str, Any]) -> list[TransactionOutline]:
        return [
            load(
                TransactionOutline,
                own,
                with_=own["with"],
                fields=[load(FieldOutline, field) for field in own["fields"]],
                transactions=transactions(own),
            )
            for own in parent["transactions"]
        ]

    outline = json.loads(text)
    return Outline(outline["format"], transactions(outline), tree, job)


def progress_listener(callback: Callable[[Progress], object] | None) -> Callable[[str], object] | None:
    return None if callback is None else lambda text: callback(load(Progress, json.loads(text)))
