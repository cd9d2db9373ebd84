"""The JSON job in Python with orjson: with_orjson.py json INPUT OUTPUT."""

import gc
import sys
from operator import itemgetter
from pathlib import Path

import orjson

if __name__ == "__main__":
    source, target = map(Path, sys.argv[2:])
    # The collector would walk millions of live objects for nothing.
    gc.disable()
    batch = orjson.loads(source.read_bytes())
    orders = batch["orders"]
    by_sku, by_quantity = itemgetter("sku"), itemgetter("qty")
    for lines in map(itemgetter("lines"), orders):
        lines.sort(key=by_sku)
        lines.sort(key=by_quantity, reverse=True)
    orders.sort(key=itemgetter("total"), reverse=True)
    orders.sort(key=itemgetter("customer"))
    target.write_bytes(orjson.dumps(batch))
