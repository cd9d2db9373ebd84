"""Shapes on which a plain implementation takes too long or holds too much."""

from collections.abc import Iterator
from itertools import chain, repeat

import numpy as np
import polars as pl

from data.listing import Envelope, Listing, filled, lines, spell
from data.sample import Sample, Scale
from data.values import ARTICLES, distinct, draw

DEEPEST = 999


def repeated(piece: bytes, size: int) -> Iterator[bytes]:
    """The piece again and again, up to about `size` bytes."""
    per_chunk = max(1, (1 << 20) // len(piece))
    chunks, rest = divmod(size // len(piece), per_chunk)
    return chain(repeat(piece * per_chunk, chunks), [piece * rest])


def items(scale: Scale, envelope: Envelope, record: str) -> Listing:
    """Records that are ordered by `$key`, and may also have a `$serial` and a `$text`."""

    def build(dice: np.random.Generator, count: int) -> Listing:
        columns = {"key": distinct(dice, count), "serial": np.arange(count), "text": draw(dice, ARTICLES, count)}
        return Listing.flat(envelope, pl.DataFrame(columns), record, ["key"])

    return filled(scale, build)


def huge_token(start: bytes, end: bytes, small: bytes, envelope: Envelope, scale: Scale) -> Sample:
    """A record with one text that fills the file, and a small record that sorts before it."""
    head, separator, tail = envelope.head.encode(), envelope.separator.encode(), envelope.tail.encode()
    return Sample(
        [chain([head, start], repeated(b"QUJDREVG", scale.size), [end, separator, small, tail])],
        chain([head, small, separator, start], repeated(b"QUJDREVG", scale.size), [end, tail]),
    )


def huge_leaf(scale: Scale) -> Sample:
    """One long text below sorted levels, each of which exchanges its two records."""
    start, end, sibling = b'<item k="2">', b"</item>", b'<item k="1"/>'
    return Sample(
        [chain([b"<r>", start * DEEPEST], repeated(b"text ", scale.size), [(end + sibling) * DEEPEST, b"</r>"])],
        chain([b"<r>", (sibling + start) * DEEPEST], repeated(b"text ", scale.size), [end * DEEPEST, b"</r>"]),
    )


def full_levels(scale: Scale) -> Sample:
    """At every level, many leaves wait while the next level is read."""
    levels, start, end = DEEPEST - 1, b'<item k="0">', b"</item>"
    leaves = items(
        Scale(scale.size // levels, scale.seed), Envelope("", "", ""), '<item k="$key">$text</item>'
    ).sample()
    given, tidy = b"".join(leaves.inputs[0]), b"".join(leaves.expected)
    return Sample(
        [chain([b"<r>"], repeat(start + given, levels), [end * levels, b"</r>"])],
        chain([b"<r>", start * levels], repeat(tidy + end, levels), [b"</r>"]),
    )


def self_nested(scale: Scale) -> Sample:
    """Towers of `a`, in which `//a//a//a` can match an element in many ways. It misses the first two levels."""
    height, start, end, sibling = (
        200,
        b'<a k="2" note="the next level">',
        b"</a>",
        b'<a k="1" note="the last of its list"/>',
    )
    given = b"<a><a>" + start * height + (end + sibling) * height + b"</a></a>\n"
    tidy = b"<a><a>" + (sibling + start) * height + end * height + b"</a></a>\n"
    size = max(scale.size, len(given))
    return Sample([chain([b"<r>"], repeated(given, size), [b"</r>"])], chain([b"<r>"], repeated(tidy, size), [b"</r>"]))


def many_attributes(scale: Scale) -> Sample:
    """Elements with 100,000 attributes each, or fewer if the file is too small for two."""
    attributes = "".join(f' a{number}="{number % 10}"' for number in range(min(100_000, scale.size // 24)))
    count = max(2, scale.size // len(attributes))
    rows = pl.DataFrame({"key": np.arange(count, 0, -1)})
    return Listing.flat(Envelope("<r>", "\n", "</r>"), rows, f'<e{attributes} k="$key"/>', ["key"]).sample()


def one_byte_items(scale: Scale) -> Sample:
    digits = scale.dice().integers(ord("0"), ord("9") + 1, size=scale.size // 2, dtype=np.uint8)

    def array(values: np.typing.NDArray[np.uint8]) -> list[bytes]:
        text = np.full(2 * len(values) - 1, ord(","), dtype=np.uint8)
        text[::2] = values
        return [b"[", text.tobytes(), b"]"]

    return Sample([array(digits)], array(np.sort(digits, kind="stable")))


def taking_turns(scale: Scale) -> Sample:
    """Two lists whose records alternate, with something else in every gap."""
    record = '<a k="$key"/><gap n="$serial"/><b k="$other"/><gap m="$serial"/>'

    def build(dice: np.random.Generator, count: int) -> Listing:
        rows = pl.DataFrame({"key": distinct(dice, count), "other": distinct(dice, count), "serial": np.arange(count)})
        tidy = rows.with_columns(pl.col("key", "other").sort()).select(spell(record)).to_series()
        return Listing(Envelope("<r>", "\n", "</r>"), rows.with_columns(given=spell(record), tidy=tidy))

    return filled(scale, build).sample()


def huge_envelope(scale: Scale) -> Sample:
    """Two records, with a third of the file before, between and after them."""

    def document(first: bytes, second: bytes) -> Iterator[bytes]:
        yield b"<r>"
        for ending in (first, second, b"</r>"):
            yield from repeated(b'<log level="info">nothing to report</log>\n', scale.size // 3)
            yield ending

    low, high = b'<item k="1"/>', b'<item k="2"/>'
    return Sample([document(high, low)], document(low, high))


def distinct_names(scale: Scale) -> Sample:
    return Sample([items(scale, lines(), '{"name$serial":$key}').given()])


def unclosed_quote(scale: Scale) -> Sample:
    return Sample([chain([b'id,note\n1,"never closed\n'], repeated(b"2,an ordinary row\n", scale.size))])
