"""Times the Python module against the command, and against what a Python program would do without it.

    pip install . lxml && python benches/python_calls.py [--megabytes 100] [--runs 5]

Each figure is the least time of its runs, which alternate. Every result is compared with that of the other way.
"""

import argparse
import json
import random
import subprocess
import sysconfig
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import nestsort
from lxml import etree

COMMAND = Path(sysconfig.get_path("scripts"), "nestsort")
MESSAGE_BYTES = 5000
CALLS = 1000
JSON_KEYS = {"orders": "customer;total(d)", "orders/lines": "qty(d)"}
XML_KEYS = {"orders/order": "customer;total(d)", "orders/order/line": "qty(d)"}
Order = dict[str, Any]


def make_orders(size: int) -> list[Order]:
    """Orders whose JSON has about `size` bytes."""
    dice, orders = random.Random(1), list[Order]()
    while size > 0:
        lines = [
            {"sku": f"SKU-{dice.randrange(10**6):06}", "description": "brass valve 17 mm", "qty": dice.randrange(200)}
            for _ in range(dice.randint(1, 6))
        ]
        customer, total = f"Customer {dice.randrange(5000)} Ltd", dice.randrange(10**7) / 100
        orders.append({"id": len(orders), "customer": customer, "total": total, "lines": lines})
        size -= 70 + 62 * len(lines)
    return orders


def as_json(orders: list[Order]) -> bytes:
    return json.dumps({"orders": orders}, separators=(",", ":")).encode()


def as_xml(orders: list[Order]) -> bytes:
    def elements(record: Order) -> str:
        own = "".join(f"<{name}>{value}</{name}>" for name, value in record.items() if name != "lines")
        return own + "".join(f"<line>{elements(line)}</line>" for line in record.get("lines", []))

    return f"<orders>{''.join(f'<order>{elements(order)}</order>' for order in orders)}</orders>".encode()


def sort_with_json(message: bytes) -> bytes:
    orders = json.loads(message)["orders"]
    orders.sort(key=lambda order: (order["customer"], -order["total"]))
    for order in orders:
        order["lines"].sort(key=lambda line: -line["qty"])
    return as_json(orders)


def sort_with_lxml(message: bytes) -> bytes:
    root: Any = etree.fromstring(message)
    root[:] = sorted(root, key=lambda order: (order.findtext("customer"), -float(order.findtext("total"))))
    for order in root:
        order.extend(sorted(order.findall("line"), key=lambda line: -int(line.findtext("qty"))))
    return etree.tostring(root)


def compare(title: str, ways: dict[str, Callable[[], object]], runs: int, calls: int = 1) -> None:
    """Prints the time of a call of each way, and its ratio to that of the first."""
    best = dict.fromkeys(ways, float("inf"))
    for _ in range(runs):
        for name, way in ways.items():
            start = time.perf_counter()
            for _ in range(calls):
                way()
            best[name] = min(best[name], (time.perf_counter() - start) / calls)
    print(title)
    for name, seconds in best.items():
        shown = f"{seconds * 1e6:7.1f} µs" if calls > 1 else f"{seconds:7.3f} s "
        print(f"  {name:36}{shown}  {seconds / next(iter(best.values())):5.2f}")


def expect_same(*results: bytes) -> None:
    if len(set(results)) != 1:
        raise SystemExit("the results differ")


def time_messages(runs: int) -> None:
    for name, message, keys, usual in [
        ("json.loads, sort, json.dumps", as_json(make_orders(MESSAGE_BYTES)), JSON_KEYS, sort_with_json),
        ("lxml", as_xml(make_orders(MESSAGE_BYTES * 2 // 3)), XML_KEYS, sort_with_lxml),
    ]:
        job = nestsort.Job(at=keys)
        expect_same(usual(message), job.sort_bytes(message))
        ways: dict[str, Callable[[], object]] = {
            name: partial(usual, message),
            "Job.sort_bytes": partial(job.sort_bytes, message),
            "sort_bytes": partial(nestsort.sort_bytes, message, at=keys),
        }
        compare(f"A message of {len(message)} bytes", ways, runs, CALLS)


def time_large(folder: Path, data: bytes, runs: int) -> None:
    source, by_command, by_path, by_object = (folder / f"{name}.json" for name in ("in", "command", "path", "object"))
    source.write_bytes(data)
    job = nestsort.Job(at=JSON_KEYS)
    flags = [flag for path, keys in JSON_KEYS.items() for flag in ("--at", path, "--by", keys)]

    def through_objects() -> None:
        with source.open("rb") as reader, by_object.open("wb") as writer:
            job.sort(reader, writer)

    ways: dict[str, Callable[[], object]] = {
        "the command": lambda: subprocess.run([COMMAND, "sort", source, "-o", by_command, *flags], check=True),
        "paths": lambda: job.sort(source, by_path),
        "bytes": lambda: job.sort_bytes(data),
        "file objects": through_objects,
    }
    compare(f"{len(data) / 1e6:.0f} MB of JSON", ways, runs)
    expect_same(job.sort_bytes(data), *(file.read_bytes() for file in (by_command, by_path, by_object)))


def time_threads(data: bytes, runs: int) -> None:
    job = nestsort.Job(at=JSON_KEYS, threads=1)
    with ThreadPoolExecutor(2) as pool:
        ways: dict[str, Callable[[], object]] = {
            "one after the other": lambda: list(map(job.sort_bytes, [data, data])),
            "on two Python threads": lambda: list(pool.map(job.sort_bytes, [data, data])),
        }
        compare("Two such sorts, each with threads=1", ways, runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--megabytes", type=int, default=100, help="the size of the large input; 0 leaves it out")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    time_messages(arguments.runs)
    if arguments.megabytes:
        # A tenth of the records, ten times over, is quicker to make.
        data = as_json(make_orders(arguments.megabytes * 100_000) * 10)
        with tempfile.TemporaryDirectory() as folder:
            time_large(Path(folder), data, arguments.runs)
        time_threads(data, arguments.runs)


if __name__ == "__main__":
    main()
