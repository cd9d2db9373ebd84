"""Files with a column for each kind of key. Their rows are short, so that the key is much of the work."""

import numpy as np
import polars as pl

from data.listing import Envelope, Listing, lines
from data.values import COMPANIES, distinct, draw, instants, money


def table(rows: pl.DataFrame, columns: list[str]) -> Listing:
    return Listing.flat(lines("\t".join(columns)), rows, "\t".join(f"${column}" for column in columns))


def texts(dice: np.random.Generator, count: int) -> Listing:
    rows = pl.DataFrame(
        {
            "plain": distinct(dice, count),
            "name": draw(dice, COMPANIES, count),
            "bare": draw(dice, COMPANIES, count),
            "indent": draw(dice, ["", " ", "   "], count),
            "aisle": dice.integers(300, size=count),
            "shelf": dice.integers(3000, size=count),
            "priority": draw(dice, ["urgent", "soon", "whenever", "held"], count),
            "flag": draw(dice, ["yes", "no", "true", "false", "Y", "N"], count),
        }
    )
    rows = rows.with_columns(padded=pl.col("indent") + pl.col("bare"), bin=pl.format("A{}-S{}", "aisle", "shelf"))
    return table(rows, ["plain", "name", "padded", "bin", "priority", "flag"])


def numbers(dice: np.random.Generator, count: int) -> Listing:
    cents = distinct(dice, count, 50) + 100_000
    # Up to six digits, so that no two values become one as a 32-bit float.
    mantissas, exponents = dice.integers(100_000, 1_000_000, size=count), dice.integers(-20, 20, size=count)
    rows = pl.DataFrame(
        {
            "plain": distinct(dice, count),
            "cents": cents,
            "decimal": money(cents),
            "mantissa": mantissas,
            "exponent": exponents,
            "known": pl.Series(dice.integers(10**6, size=count)).scatter(
                np.flatnonzero(dice.random(count) < 0.3), None
            ),
        }
    )
    rows = rows.with_columns(
        european=pl.col("decimal").str.replace(r"(\d{3})\.", ".${1},").str.replace(r"(\d)(\d{3}\.)", "${1}.${2}")
        + " €",
        scientific=pl.format("{}e{}", "mantissa", "exponent"),
        long=pl.format("{}{}{}{}", "mantissa", "mantissa", "mantissa", pl.col("cents").cast(pl.String).str.zfill(12)),
        sparse=pl.col("known").cast(pl.String).fill_null(""),
        marked=pl.col("known").cast(pl.String).fill_null("n/a"),
    )
    return table(rows, ["plain", "decimal", "european", "scientific", "long", "sparse", "marked"])


def dates(dice: np.random.Generator, count: int) -> Listing:
    written = pl.col("instant").dt.strftime
    rows = pl.DataFrame({"plain": distinct(dice, count), "instant": instants(dice, count)}).with_columns(
        iso=written("%Y-%m-%dT%H:%M:%S+02:00"),
        local=written("%d.%m.%Y %H:%M:%S"),
        mail=written("%a, %d %b %Y %H:%M:%S GMT"),
        american=written("%m/%d/%Y"),
    )
    return table(rows, ["plain", "iso", "local", "mail", "american"])


def nested(dice: np.random.Generator, count: int) -> Listing:
    """JSON Lines with several values in each record."""
    columns = {name: dice.integers(10**6, size=count) for name in ("plain", "first", "second", "third", "width")}
    rows = pl.DataFrame(columns).with_columns(more=draw(dice, ["", ",null", ",500000"], count))
    rows = rows.with_columns(fourth=pl.when(pl.col("more") == ",500000").then(500_000))
    record = (
        '{"plain":$plain,"values":[$first,$second,$third$more],'
        '"traits":[{"name":"depth","value":$first},{"name":"width","value":$width}]}'
    )
    return Listing.flat(lines(), rows, record)


def measures(dice: np.random.Generator, count: int) -> Listing:
    """Versions, times of day, money with its currency, and a date as banks write it."""
    columns = {name: dice.integers(30, size=count) for name in ("major", "minor", "patch")}
    cents = distinct(dice, count)
    rows = pl.DataFrame(columns).with_columns(
        plain=distinct(dice, count),
        instant=instants(dice, count),
        cents=cents,
        price=money(cents) + " USD",
        mixed=draw(dice, ["$", "€", "CHF "], count) + money(cents),
        release=pl.format("v{}.{}.{}", "major", "minor", "patch"),
    )
    written = pl.col("instant").dt.strftime
    rows = rows.with_columns(clock=written("%-H:%M:%S"), day=written("%d%b%Y").str.to_uppercase())
    return table(rows, ["plain", "release", "clock", "price", "mixed", "day"])


def elements(dice: np.random.Generator, count: int) -> Listing:
    """XML records of several names, each with two numbers of different kinds."""
    columns = {name: dice.integers(10**6, size=count) for name in ("plain", "own", "other")}
    rows = pl.DataFrame(columns).with_columns(tag=draw(dice, ["fee", "loan", "refund", "transfer"], count))
    record = '<$tag><plain>$plain</plain><ref shared="yes">$other</ref><ref kind="own">$own</ref></$tag>'
    return Listing.flat(Envelope("<r>\n", "\n", "\n</r>\n"), rows, record)
