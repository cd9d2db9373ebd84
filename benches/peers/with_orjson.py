"""The JSON jobs in Python with orjson: with_orjson.py json|members INPUT OUTPUT."""

import gc
import sys
from operator import itemgetter
from pathlib import Path

import orjson


def sort_orders(text: bytes) -> bytes:
    batch = orjson.loads(text)
    orders = batch["orders"]
    by_sku, by_quantity = itemgetter("sku"), itemgetter("qty")
    for lines in map(itemgetter("lines"), orders):
        lines.sort(key=by_sku)
        lines.sort(key=by_quantity, reverse=True)
    orders.sort(key=itemgetter("total"), reverse=True)
    orders.sort(key=itemgetter("customer"))
    return orjson.dumps(batch)


def sort_members(text: bytes) -> bytes:
    return orjson.dumps(orjson.loads(text), option=orjson.OPT_SORT_KEYS)


if __name__ == "__main__":
    source, target = map(Path, sys.argv[2:])
    # The collector would walk millions of live objects for nothing.
    gc.disable()
    target.write_bytes({"json": sort_orders, "members": sort_members}[sys.argv[1]](source.read_bytes()))
