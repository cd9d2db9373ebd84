"""Inputs in which something other than the records is many: keys, lists, columns, blank rows or namespaces."""

from itertools import chain, repeat

import polars as pl

from data.extremes import items, repeated
from data.listing import Envelope, Listing, lines
from data.sample import Sample, Scale

MANY = 1000
COLUMNS = 200_000
LEVELS = 990


def long_sums(scale: Scale) -> Sample:
    """Each line's exact sum has 20,000 digits."""
    rows = pl.DataFrame({"key": scale.dice().permutation(scale.size // 20) + 1})
    return Listing.flat(lines(), rows, "[1e9999,$key.0e-9999]", ["key"]).sample()


def wide(columns: int, scale: Scale) -> Sample:
    """Rows that differ only in their last cell."""
    header = ",".join(f"c{number}" for number in range(1, columns + 1))
    rows = pl.DataFrame({"key": scale.dice().permutation(max(2, scale.size // (2 * columns)))})
    return Listing.flat(lines(header), rows, "7," * (columns - 1) + "$key", ["key"]).sample()


def many_lists(scale: Scale) -> Sample:
    listing = items(Scale(scale.size // MANY, scale.seed), Envelope("[", ",", "]"), '{"k":$key,"t":"$text"}').sample()

    def document(body: bytes) -> list[bytes]:
        return [b"{", b",".join(b'"list%d":%s' % (number, body) for number in range(MANY)), b"}"]

    return Sample([document(b"".join(listing.inputs[0]))], document(b"".join(listing.expected)))


def blank_rows(scale: Scale) -> Sample:
    """Two rows and a last one, with the blank rows between the two."""
    low, high, last = b"H,1\n", b"H,2\n", b"T,0\n"
    return Sample(
        [chain([high], repeated(b"\n", scale.size), [low, last])],
        chain([low], repeated(b"\n", scale.size), [high, last]),
    )


def tower(attributes: str) -> Sample:
    """Each level holds only the next, so it is in order."""
    text = [b"<r>", *repeat(f"<item {attributes}>".encode(), LEVELS), b"</item>" * LEVELS, b"</r>"]
    return Sample([text], text)


def many_bindings(_scale: Scale) -> Sample:
    return tower(" ".join(['k="1"', *(f'xmlns:p{number}="urn:example:{number}"' for number in range(MANY))]))


def long_keys(_scale: Scale) -> Sample:
    return tower(f'k="{"long" * 15_000}"')


def waiting_values(_scale: Scale) -> Sample:
    """Nearly as many values as may wait for a test, which comes several batches later."""
    text = [b"<r><o><l>", b"<v>1</v>" * 128_000, b"<p/>" * 300_000, b"<t>x</t></l></o></r>"]
    return Sample([text], text)
