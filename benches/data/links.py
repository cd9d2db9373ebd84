"""Flat, shuffled lists of records that name their parents, for Complex Sort."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import polars as pl

from data.listing import Envelope, Listing, filled, lines
from data.sample import Sample, Scale
from data.values import ARTICLES, distinct, draw

ROOT, MISSING = -1, -2
LEVELS = ["Site", "Hall", "Rack", "Bin"]

Shape = Callable[[np.random.Generator, int], pl.DataFrame]
"""Gives each record its parent's `row`, its `sequence` and `level`, and its `rank` in the output unless unmatched."""


@dataclass(frozen=True)
class Layout:
    envelope: Envelope
    record: str
    id_prefix: str = ""


CSV = Layout(
    lines("__ID,__ParentID,__Sequence,__Type,__Name,__Variant,Content"), "$id,$parent,$sequence,$kind,$kind,1,$content"
)
CSV_GRAPH = Layout(lines("id,first,second,place,content"), "$id,$parent,$second_parent,$sequence,$content")
CSV_TABLE = Layout(lines("firm,id,parent,place,content"), "north,$id,$parent,$sequence,$content")
CSV_TEXT_IDS = replace(CSV, id_prefix="stock-item-")
JSONL = Layout(
    lines(),
    '{"__ID":$id,"__ParentID":$parent,"__Sequence":$sequence,"__Type":"$kind","__Name":"$kind","__Variant":1,'
    '"content":"$content"}',
)
JSON = replace(JSONL, envelope=Envelope("[\n", ",\n", "\n]\n"))
XML = Layout(
    Envelope("<Rows>\n  ", "\n  ", "\n</Rows>\n"),
    "<Row><__ID>$id</__ID><__ParentID>$parent</__ParentID><__Sequence>$sequence</__Sequence><__Type>$kind</__Type>"
    "<__Name>$kind</__Name><__Variant>1</__Variant><Content>$content</Content></Row>",
)


def forest(dice: np.random.Generator, count: int) -> pl.DataFrame:
    """Trees of four levels, drawn in their output order. Every 2,000th record has lost its parent."""
    rank = np.arange(count)
    wishes = dice.choice(len(LEVELS), size=count, p=[0.04, 0.1, 0.24, 0.62])
    wishes[0] = 0
    # A record is at most one level below the record before it.
    level = np.minimum.accumulate(wishes - rank) + rank
    parent, lost = np.full(count, ROOT), rank % 2000 == 3
    unmatched = lost.copy()
    for depth in range(1, len(LEVELS)):
        here = level == depth
        parent[here] = np.maximum.accumulate(np.where(level == depth - 1, rank, 0))[here]
        unmatched[here] |= unmatched[parent[here]]
    rows = pl.DataFrame({"row": parent, "level": level, "rank": rank})
    return rows.with_columns(
        sequence=pl.col("rank").cum_count().over("row"),
        row=np.where(lost, MISSING, parent),
        rank=pl.when(~pl.Series(unmatched)).then("rank"),
    )


def trees(_dice: np.random.Generator, count: int) -> pl.DataFrame:
    """Each root has three children, and each of those has twelve."""
    rank = np.arange(count)
    place = rank % 40
    level = np.select([place == 0, place % 13 == 1], [0, 1], 2)
    parent = np.choose(level, [np.full(count, ROOT), rank - place, rank - (place - 1) % 13])
    return pl.DataFrame({"row": parent, "sequence": rank, "level": level, "rank": rank})


def orphaned_trees(dice: np.random.Generator, count: int) -> pl.DataFrame:
    return trees(dice, count).with_columns(pl.col("row").replace(ROOT, MISSING))


def self_rooted_trees(dice: np.random.Generator, count: int) -> pl.DataFrame:
    return trees(dice, count).with_columns(row=pl.when(level=0).then("rank").otherwise("row"))


def trees_from_below(dice: np.random.Generator, count: int) -> pl.DataFrame:
    """Each record ranks just after its last descendant."""
    descendants = pl.col("level").replace_strict([0, 1, 2], [39, 12, 0])
    return trees(dice, count).with_columns(rank=3 * (pl.col("rank") + descendants) - pl.col("level"))


def graph(dice: np.random.Generator, count: int) -> pl.DataFrame:
    """Trees in which each child also names any record before its parent, which leaves their order as it is."""
    rows = trees(dice, count)
    parent = rows["row"].to_numpy()
    return rows.with_columns(second_row=np.where(parent > 0, (dice.random(count) * parent).astype(int), ROOT))


def one_chain(_dice: np.random.Generator, count: int) -> pl.DataFrame:
    """Each record is the child of the one before, but the last has lost its parent."""
    rank = pl.int_range(count)
    last = rank == count - 1
    return pl.select(
        row=pl.when(last).then(MISSING).otherwise(rank - 1), sequence=1, level=0, rank=pl.when(~last).then(rank)
    )


def one_parent(dice: np.random.Generator, count: int) -> pl.DataFrame:
    return one_chain(dice, count).with_columns(row=pl.col("row").clip(upper_bound=0), sequence=pl.int_range(count))


def one_cycle(dice: np.random.Generator, count: int) -> pl.DataFrame:
    """One root, beside a cycle of all the other records."""
    index = pl.int_range(count)
    row = pl.when(index == 1).then(count - 1).otherwise(index - 1)
    return one_chain(dice, count).with_columns(row=row, rank=pl.when(index == 0).then(0))


def links(layout: Layout, shape: Shape, scale: Scale) -> Sample:
    """The expected bytes are the output followed by the file of unmatched records, if there are any."""

    def build(dice: np.random.Generator, count: int) -> Listing:
        rows = shape(dice, count)
        ids = layout.id_prefix + distinct(dice, count, 40).cast(pl.String)
        # Negative rows count from the end: first MISSING, then ROOT.
        named = pl.concat([ids, pl.Series(["99999999999", "0"])])
        parents = named.gather(rows["row"])
        if "second_row" in rows:
            rows = rows.with_columns(second_parent=named.gather(rows["second_row"]))
        kinds = pl.Series(LEVELS).gather(rows["level"])
        rows = rows.with_columns(id=ids, parent=parents, kind=kinds, content=draw(dice, ARTICLES, count))
        return Listing.flat(layout.envelope, rows[dice.permutation(count)], layout.record)

    listing = filled(scale, build)
    matched, unmatched = listing.rows.drop_nulls("rank").sort("rank"), listing.rows.filter(pl.col("rank").is_null())
    files = [layout.envelope.around(rows["given"]) for rows in (matched, unmatched) if len(rows)]
    return Sample([listing.given()], chain(*files))
