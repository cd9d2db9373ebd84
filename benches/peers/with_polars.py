"""The JSON Lines and CSV jobs in Polars: with_polars.py jsonl|csv INPUT OUTPUT."""

import sys

import polars as pl


def sort_jsonl(source: str, target: str) -> None:
    line = pl.element()
    in_order = line.sort_by(-line.struct["qty"], line.struct["sku"])
    orders = pl.scan_ndjson(source).with_columns(pl.col("lines").list.eval(in_order))
    orders.sort("customer", -pl.col("total")).sink_ndjson(target)


def sort_csv(source: str, target: str) -> None:
    bookings = pl.scan_csv(source, infer_schema=False)
    bookings.sort("customer", -pl.col("amount").cast(pl.Float64)).sink_csv(target)


if __name__ == "__main__":
    {"jsonl": sort_jsonl, "csv": sort_csv}[sys.argv[1]](*sys.argv[2:])
