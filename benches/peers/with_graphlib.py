"""The graph job with Python's standard library: with_graphlib.py graph INPUT OUTPUT."""

import csv
import gc
import sys
from graphlib import TopologicalSorter
from pathlib import Path

if __name__ == "__main__":
    source, target = map(Path, sys.argv[2:])
    # The collector would walk millions of live objects for nothing.
    gc.disable()
    with source.open(newline="") as file:
        reader = csv.reader(file)
        header = next(reader)
        rows = {row[0]: row for row in reader}
    sorter = TopologicalSorter({own: [up for up in row[1:3] if up != "0"] for own, row in rows.items()})
    with target.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(map(rows.__getitem__, sorter.static_order()))
