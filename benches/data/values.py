"""Columns of random values, drawn from pools."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import polars as pl

# No two of these differ only in case or accents, so their order in a locale follows from their plain letters.
PLACES = ["Ålesund", "Bristol", "Córdoba", "de Panne", "Évora", "Fribourg", "Gdynia", "Hull", "Izmir", "Köln", "Lyon"]
PLACES += ["Malmö", "Nantes", "Oulu", "Porto", "Quimper", "Riga", "Split", "Turku", "Utrecht", "Vigo", "Zürich"]
CRAFTS = ["Bakery", "Cables", "Dairy", "Freight", "Glassworks", "Joinery", "Marine", "Optics", "Paper", "Timber"]
COMPANIES = [f"{place} {craft} {branch} Co" for place, craft, branch in product(PLACES, CRAFTS, range(100))]
FINISHES = ["oak", "birch", "lacquered", "folding", "recycled", "stackable", "woven"]
WARES = ["stool", "shelf", "trestle", "drawer", "lantern", "crate", "ladder", "easel", "hamper"]
ARTICLES = [f"{finish} {ware} {width} cm" for finish, ware, width in product(FINISHES, WARES, range(20, 180))]


def draw(dice: np.random.Generator, pool: Sequence[str], count: int) -> pl.Series:
    return pl.Series(pool).gather(dice.integers(len(pool), size=count))


def distinct(dice: np.random.Generator, count: int, spread: int = 5) -> pl.Series:
    """Positive numbers in no order, none of them twice, so that even an unstable peer has one right answer."""
    return pl.Series(dice.permutation(count) * spread + dice.integers(1, spread + 1, size=count))


def padded(numbers: pl.Series, width: int) -> pl.Series:
    return numbers.cast(pl.String).str.zfill(width)


def money(cents: pl.Series) -> pl.Series:
    sign = pl.Series(["", "-"]).gather((cents < 0).cast(pl.UInt8))
    return sign + (cents.abs() // 100).cast(pl.String) + "." + padded(cents.abs() % 100, 2)


def instants(dice: np.random.Generator, count: int) -> pl.Series:
    """Times between 06:00 and 22:00, when no clock is put forward or back, over ten years."""
    days, seconds = dice.integers(17_000, 20_650, size=count), dice.integers(6 * 3600, 22 * 3600, size=count)
    return pl.Series((days * 86_400 + seconds) * 1000).cast(pl.Datetime("ms"))


def timestamps(dice: np.random.Generator, count: int) -> pl.Series:
    pool = instants(dice, min(count, 50_000)).dt.strftime("%Y-%m-%dT%H:%M:%SZ")
    return pool.sample(count, with_replacement=True, seed=int(dice.integers(1 << 32)))
