"""Runs examples/spark_sort.py on a local Spark, and compares it with a sort on one machine."""

import json
import os
import random
import runpy
import subprocess
import sys

import nestsort
import pytest
from conftest import PROJECT, SCRIPTS

pyspark = pytest.importorskip("pyspark")

SCRIPT = PROJECT / "examples" / "spark_sort.py"
BY = '"client\'s name"(text);total(number,d)'
JOB = nestsort.Job(by=BY, at={"lines": "qty(integer,d)"}, format="jsonl")
SETTINGS = {
    "spark.master": "local[2]",
    "spark.driver.host": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.log.level": "OFF",
    "spark.sql.files.maxPartitionBytes": "20000",
    "spark.sql.files.openCostInBytes": "1",
    "spark.sql.shuffle.partitions": "4",
    "spark.sql.adaptive.enabled": "false",
}
BOM = b"\xef\xbb\xbf"


def orders(first, count, *, totals=True):
    """Records with many ties, and with spellings that parsing and printing would change."""
    dice = random.Random(first)
    for number in range(first, first + count):
        name = json.dumps(dice.choice(["Åse", "Bo", "a\tb", "\u2028", ""]), ensure_ascii=dice.random() < 0.5)
        total = f'"total" : {dice.choice(["1.50", "15e-1", "-0", "20"])},' if totals else ""
        lines = ",\t".join(f'{{"qty":{dice.randrange(4)},"no":{line}}}' for line in range(dice.randint(1, 4)))
        yield f'{{"id":{number},{total}"client\'s name":{name},"lines":[{lines}]}}'.encode()


def joined(records, end=b"\n"):
    return b"".join(record + end for record in records)


@pytest.fixture(scope="module")
def spark():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        with pyspark.sql.SparkSession.builder.config(map=SETTINGS).getOrCreate() as session:
            yield session


@pytest.fixture
def sort(spark, folder):
    def run(files, job=JOB, **constants):
        for name, content in files.items():
            (folder / "in put" / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / "in put" / name).write_bytes(content)
        sort = runpy.run_path(str(SCRIPT))["sort"]
        sort.__globals__.update(constants)
        sort(spark, job, str(folder / "in put"), str(folder / "sorted"))
        return parts(folder)

    return run


def parts(folder):
    return [part.read_bytes() for part in sorted(folder.glob("sorted/part-*"))]


def test_the_submitted_script_keeps_ties_in_order_across_files_and_partitions(folder):
    # Spark reads the largest pieces first, so the sizes are not in the order of the names.
    files = [joined(orders(0, 50)), joined(orders(50, 900, totals=False)), joined(orders(950, 1500))]
    for number, content in enumerate(files):
        (folder / f"{number}.jsonl").write_bytes(content)
    command = [SCRIPTS / "spark-submit", *(f"--conf={name}={value}" for name, value in SETTINGS.items()), SCRIPT]
    command += [folder / "*.jsonl", "sorted", "--", "--by", BY, "--at", "lines", "--by", "qty(integer,d)"]
    environment = {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    subprocess.run(command, env=os.environ | environment | {"PATH": f"{SCRIPTS}:{os.environ['PATH']}"}, check=True)
    assert len(parts(folder)) == 4
    assert b"".join(parts(folder)) == JOB.sort_bytes(b"".join(files))


def test_files_from_windows_keep_their_line_ends(sort):
    first, second = joined(orders(0, 600), b"\r\n"), joined(orders(600, 20), b"\r\n")
    files = {"a": BOM + first + b"\r\n \r\n", "b": BOM + second, "c": BOM + b"\r\n" + second}
    assert b"".join(sort(files, BATCH_BYTES=3000)) == JOB.sort_bytes(first + second + second)


def test_subfolders_and_the_blanks_around_a_record_are_kept(sort):
    files = {"day=1/a+b.jsonl": b'  {"n":2}\t\n', "x/y/50%.jsonl": b'{"n":1} \r\n', "_SUCCESS": b"{}", ".keep": b""}
    assert b"".join(sort(files, nestsort.Job(by="n(integer)"))) == b'{"n":1} \r\n  {"n":2}\t\n'


def test_files_that_spark_would_skip_are_named(sort):
    files = {name: joined(orders(0, 5)) for name in ["a.jsonl", "_late.jsonl", ".x/b.jsonl"]}
    with pytest.raises(Exception, match=r"does not read .*/\.x/b\.jsonl, .*/_late\.jsonl\n"):
        sort(files)


def test_there_are_no_more_parts_than_keep_their_order(sort, spark):
    spark.conf.set("spark.sql.shuffle.partitions", 50)
    data = joined(orders(0, 300))
    sorted_parts = sort({"a": data}, MOST_PARTS=4)
    assert len(sorted_parts) == 4
    assert b"".join(sorted_parts) == JOB.sort_bytes(data)


def test_keys_need_not_occur_together(sort):
    files = {"a": b'{"x":1}\n' * 3000, "b": b'{"y":1}\n' * 3000}
    job = nestsort.Job(by="x(integer);y(integer)", format="jsonl")
    assert b"".join(sort(files, job)) == job.sort_bytes(files["a"] + files["b"])


@pytest.mark.parametrize(
    ("key", "first", "second"),
    [
        ("v(number)", "1.5", "2,5"),
        ("v(number)", "$5", "4 €"),
        ("v(datetime)", "2025-01-01T10:00:00", "2025-01-01T09:00:00+01:00"),
        ("w(number)", "1", "2"),
    ],
)
def test_the_driver_refuses_what_one_machine_would(sort, folder, key, first, second):
    files = {"a": f'{{"v":"{first}"}}\n'.encode() * 2500, "b": f'{{"v":"{second}"}}\n'.encode() * 2500}
    job = nestsort.Job(by=key, format="jsonl")
    with pytest.raises(nestsort.DataError) as alone:
        job.sort_bytes(files["a"] + files["b"])
    # Each batch is of one file, so no executor sees the mix.
    with pytest.raises(nestsort.DataError) as on_spark:
        sort(files, job)
    assert (on_spark.value.code, on_spark.value.field) == (alone.value.code, alone.value.field)
    assert not (folder / "sorted").exists()


@pytest.mark.parametrize(
    ("record", "words"), [(b'{"id":"culprit","total":"plenty"}', "a.jsonl.*plenty.*culprit"), (b'["caf\xe9"]', "UTF-8")]
)
def test_a_bad_record_fails_the_job(sort, folder, record, words):
    with pytest.raises(Exception, match=f"(?s)DataError.*{words}"):
        sort({"a.jsonl": joined([*orders(0, 900), record, *orders(900, 100)])})
    assert not (folder / "sorted").exists()
