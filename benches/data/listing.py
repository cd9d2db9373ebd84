"""One list of records in an envelope, built a column at a time."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import polars as pl

from data.sample import Sample, Scale

RECORDS_PER_CHUNK = 20_000
PROBE_RECORDS = 1000

Key = str | pl.Expr
"""A column to order by, descending if its name follows a `-`, or an expression."""


@dataclass(frozen=True)
class Envelope:
    head: str
    separator: str
    tail: str
    encoding: str = "utf-8"

    def around(self, records: pl.Series) -> Iterator[bytes]:
        yield self.head.encode(self.encoding)
        for start in range(0, len(records), RECORDS_PER_CHUNK):
            chunk = records.slice(start, RECORDS_PER_CHUNK).str.join(self.separator).item()
            yield (self.separator * bool(start) + chunk).encode(self.encoding)
        if len(records) or self.tail != self.separator:
            yield self.tail.encode(self.encoding)


def lines(header: str = "") -> Envelope:
    return Envelope(header and f"{header}\n", "\n", "\n")


def spell(template: str) -> pl.Expr:
    """The template with each `$column` filled in. `$column~9` is padded to nine characters."""

    def cell(place: str) -> pl.Expr:
        name, _, width = place.partition("~")
        return pl.col(name).cast(pl.String).str.pad_end(int(width)) if width else pl.col(name)

    pieces = re.split(r"\$([a-z_]+(?:~\d+)?)", template)
    return pl.concat_str(cell(piece) if index % 2 else pl.lit(piece) for index, piece in enumerate(pieces))


def ordered(rows: pl.DataFrame, keys: Sequence[Key]) -> pl.DataFrame:
    if not keys:
        return rows
    columns = [pl.col(key.removeprefix("-")) if isinstance(key, str) else key for key in keys]
    descending = [isinstance(key, str) and key.startswith("-") for key in keys]
    return rows.sort(columns, descending=descending, maintain_order=True)


@dataclass(frozen=True)
class Listing:
    envelope: Envelope
    rows: pl.DataFrame
    """A record is `given` as the input has it, and `tidy` with its children sorted. Other columns are keys."""
    keys: Sequence[Key] = ()

    @staticmethod
    def flat(envelope: Envelope, rows: pl.DataFrame, template: str, keys: Sequence[Key] = ()) -> "Listing":
        return Listing(envelope, rows.with_columns(given=spell(template)).with_columns(tidy="given"), keys)

    def by(self, *keys: Key) -> "Listing":
        return replace(self, keys=keys)

    def given(self) -> Iterator[bytes]:
        return self.envelope.around(self.rows["given"])

    def sorted_rows(self) -> pl.DataFrame:
        return ordered(self.rows, self.keys)

    def parts(self, count: int) -> list[pl.Series]:
        cuts = np.linspace(0, len(self.rows), min(count, len(self.rows)) + 1, dtype=int).tolist()
        return [self.rows["given"][start:end] for start, end in pairwise(cuts)]

    def sample(self, parts: int = 1, expected: pl.DataFrame | None = None) -> Sample:
        """The records cut into `parts` files, and the sorted list unless other rows are expected."""
        inputs = [self.envelope.around(part) for part in self.parts(parts)]
        return Sample(inputs, self.envelope.around((self.sorted_rows() if expected is None else expected)["tidy"]))


def filled(scale: Scale, build: Callable[[np.random.Generator, int], Listing]) -> Listing:
    """As many records as make up the size. Numbers get longer as they get more, so the last probe is a large one."""

    def estimate(probe: int) -> int:
        return scale.size * probe // sum(map(len, build(scale.dice(), probe).given()))

    count = estimate(max(PROBE_RECORDS, estimate(PROBE_RECORDS) // 10))
    return build(scale.dice(), max(4, count))
