"""Submits examples/spark_sort.py to a local Spark and compares it with `nestsort sort`: check_spark.py BINARY."""

import json
import os
import random
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

JOB = Path(__file__).resolve().parents[1] / "examples" / "spark_sort.py"
KEYS = ["--by", '"client\'s name"(text);total(number,d)', "--at", "lines", "--by", "qty(integer,d)"]
SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.log.level": "ERROR",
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


class SparkJob(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.output = self.folder / "sorted"

    def submit(self, files, keys=KEYS):
        source = self.folder / "input"
        source.mkdir()
        for number, content in enumerate(files):
            (source / f"{number}.jsonl").write_bytes(content)
        command = ["spark-submit", "--master", "local[2]", *(f"--conf={name}={to}" for name, to in SETTINGS.items())]
        command += [JOB, "--nestsort", BINARY, source, self.output, "--", *keys]
        environment = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
        return subprocess.run(
            command, cwd=self.folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
        )

    def assert_sorts_as_nestsort_does(self, files, records):
        result = self.submit(files)
        self.assertEqual(result.returncode, 0, result.stdout.decode(errors="replace"))
        parts = sorted(self.output.glob("part-*"))
        self.assertGreater(len(parts), 1)
        command = [BINARY, "sort", "--format", "jsonl", *KEYS]
        expected = subprocess.run(command, input=records, stdout=subprocess.PIPE, check=True).stdout
        self.assertNotEqual(expected, records)
        self.assertEqual(b"".join(part.read_bytes() for part in parts), expected)

    def assert_fails(self, result, *words):
        self.assertNotEqual(result.returncode, 0)
        for word in (b"NestsortError", *words):
            self.assertIn(word, result.stdout)
        self.assertEqual(list(self.output.glob("part-*")), [])

    def test_ties_keep_their_order_across_files_and_partitions_that_lack_a_key(self):
        # Spark reads the largest pieces first, so the sizes are not in the order of the names.
        files = [joined(orders(0, 50)), joined(orders(50, 900, totals=False)), joined(orders(950, 1500))]
        self.assert_sorts_as_nestsort_does(files, b"".join(files))

    def test_files_from_windows_keep_their_line_ends(self):
        first, second = joined(orders(0, 600), b"\r\n"), joined(orders(600, 20), b"\r\n")
        files = [BOM + first + b"\r\n \r\n", BOM + second, BOM + b"\r\n" + second]
        self.assert_sorts_as_nestsort_does(files, first + second + second)

    def test_a_bad_value_fails_the_job(self):
        records = [*orders(0, 900), b'{"id":"culprit","total":"plenty"}', *orders(900, 100)]
        self.assert_fails(self.submit([joined(records)]), b"plenty", b"0.jsonl", b"culprit")

    def test_bytes_that_are_not_utf8_fail_the_job(self):
        self.assert_fails(self.submit([joined([*orders(0, 10), b'{"note":"caf\xe9"}'])]), b"UTF-8")

    def test_a_misspelt_key_fails_the_job(self):
        self.assert_fails(self.submit([joined(orders(0, 600))], ["--by", "totl(number)"]), b"totl", b"optional")


if __name__ == "__main__":
    BINARY = Path(sys.argv.pop(1)).resolve()
    unittest.main(verbosity=2)
