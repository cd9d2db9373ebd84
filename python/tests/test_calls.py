"""Keywords, jobs and results."""

import copy
import io
import json
import logging
import pickle
import re
import subprocess
from pathlib import Path

import nestsort
import pytest
from conftest import COMMAND, PROJECT
from nestsort._keywords import Keywords

EXAMPLES = PROJECT / "examples"
NESTED = b'[{"id":2,"l":[{"q":1},{"q":5},{"q":5}]},{"id":1,"l":[]}]'
DICT_JOB = {"transactions": {"row": {"path": ".", "fields": {"a/b (kg)": {"sort-key": 1, "type": "integer"}}}}}


@pytest.mark.parametrize("command", ["sort", "complex"])
def test_every_flag_is_a_keyword(command):
    text = subprocess.run([COMMAND, command, "--help"], capture_output=True, encoding="utf-8", check=True).stdout
    flags = {name.replace("-", "_") for name in re.findall(r"^ +(?:-\w, )?--([a-z-]+)", text, re.MULTILINE)}
    assert len(flags) > 30
    keywords = {name.rstrip("_") for name in Keywords.__annotations__}
    assert flags - keywords == {"output", "job", "check", "help", "message_format"}


@pytest.mark.parametrize(
    ("keywords", "data", "expected"),
    [
        ({"by": "id"}, NESTED, b'[{"id":1,"l":[]},{"id":2,"l":[{"q":1},{"q":5},{"q":5}]}]'),
        ({"at": "l", "by": "q(d)", "limit": 1}, NESTED, b'[{"id":2,"l":[{"q":5}]},{"id":1,"l":[]}]'),
        (
            {"by": "id", "at": {"l": {"by": "q(integer,d)", "unique": True}}},
            NESTED,
            b'[{"id":1,"l":[]},{"id":2,"l":[{"q":5},{"q":1}]}]',
        ),
        ({"at": {".": ["a", "b(d)"], "x": {"by": ".", "optional": True}}}, b'[{"a":1,"b":1},{"a":1,"b":2}]', None),
        ({"at": "//", "members": True}, b'{"b":{"d":1,"c":2},"a":0}', b'{"a":0,"b":{"c":2,"d":1}}'),
        ({"at": "r/k", "by": ".", "with_": ["v"]}, b"<r><k>b</k><v/><k>a</k></r>", b"<r><k>a</k><k>b</k><v/></r>"),
        ({"by": ".", "sections": True}, b"[4,\n3,\n\n2,\n1]", b"[3,\n4,\n\n1,\n2]"),
        ({"group_by": "g(text)", "by": "n(integer)", "limit": 1}, b"g,n\nb,1\na,3\na,2\n", b"g,n\na,2\nb,1\n"),
        ({"by": "#2", "no_header": True, "delimiter": "|"}, b"a|2\nb|1\n", b"b|1\na|2\n"),
        ({"by": "#2", "header": False, "skip": 1, "footer": 1}, b"x\na,2\nb,1\nz,0\n", b"x\nb,1\na,2\nz,0\n"),
        ({"by": "n(integer,nulls=last)", "null": -1, "limit": None}, b"n\n-1\n2\n", b"n\n2\n-1\n"),
        ({"by": "n", "encoding": "windows-1252"}, b"n\n\xe9\na\n", b"n\na\n\xe9\n"),
        ({"at": "AB", "by": "#3", "format": "fixed", "type_column": "1-2"}, b"AB2\nAB1\n", b"AB1\nAB2\n"),
        (
            {"at": "r/p:a", "by": ".", "ns": {"p": "u"}},
            b'<r xmlns:x="u"><x:a>2</x:a><x:a>1</x:a></r>',
            b'<r xmlns:x="u"><x:a>1</x:a><x:a>2</x:a></r>',
        ),
        ({"id": "i", "parent": "p", "root": -1, "by": "i(d)"}, b"i,p\n2,1\n3,1\n1,-1\n", b"i,p\n1,-1\n3,1\n2,1\n"),
        (
            {"id": "i", "parent": ["p", "q"], "graph": True},
            b"i,p,q\n3,1,2\n1,,\n2,,\n",
            b"i,p,q\n1,,\n2,,\n3,1,2\n",
        ),
        ({"job": DICT_JOB, "delimiter": ";"}, b"a/b (kg);x\n10;a\n9;b\n", b"a/b (kg);x\n9;b\n10;a\n"),
    ],
)
def test_keywords_mean_what_flags_do(keywords, data, expected):
    expected = expected or b'[{"a":1,"b":2},{"a":1,"b":1}]'
    job = nestsort.Job(**keywords)
    assert nestsort.sort_bytes(data, **keywords) == expected
    for same in job, pickle.loads(pickle.dumps(job)), copy.deepcopy(job), nestsort.Job(job.to_dict()):
        assert same == job
        assert same.sort_bytes(bytearray(data)) == expected
    assert nestsort.sort_bytes(memoryview(data), job=job, threads=2, progress=lambda _: None) == expected


def test_a_job_file_sorts_as_in_the_command():
    arguments = [COMMAND, "sort", EXAMPLES / "orders.xml", "--job", EXAMPLES / "orders.toml", "--report", "r.json"]
    expected = subprocess.run(arguments, capture_output=True, check=True).stdout
    report = nestsort.sort(EXAMPLES / "orders.xml", "out.xml", job=EXAMPLES / "orders.toml", errors="bad.xml")
    assert Path("out.xml").read_bytes() == expected
    counts = json.loads(Path("r.json").read_text())["transactions"]
    assert {name: own.moved for name, own in report.transactions.items()} == {n: c["moved"] for n, c in counts.items()}


def test_complex_sets_the_unmatched_aside():
    report = nestsort.complex(EXAMPLES / "parts.csv", "tree.csv", id="part", parent="assembly", errors="orphans.csv")
    assert report.unmatched == 2
    assert [line[:4] for line in Path("tree.csv").read_text().splitlines()[1:3]] == ["1000", "4400"]
    assert Path("orphans.csv").read_text().count("\n") == 3


def test_max_errors_overrides_a_complex_job_file():
    job = nestsort.Job(EXAMPLES / "parts.toml", max_errors=1)
    with pytest.raises(nestsort.DataError) as raised:
        job.complex(EXAMPLES / "parts.csv", "tree.csv", errors="orphans.csv")
    assert raised.value.code == "too-many-errors"


def test_bad_and_dropped_records_are_delivered_and_logged(caplog):
    out, bad, why, dropped = (io.BytesIO() for _ in range(4))
    with caplog.at_level(logging.INFO, "nestsort"):
        report = nestsort.sort(b"n\n2\nx\n1\n", out, by="n(integer)", limit=1, errors=bad, reasons=why, dropped=dropped)
    assert [file.getvalue() for file in (out, bad, dropped)] == [b"n\n1\n", b"n\nx\n", b"n\n2\n"]
    assert why.getvalue().endswith(b",x,invalid-value\n")
    assert (report.dropped, report.set_aside) == (1, 1)
    assert [record.levelname for record in caplog.records] == ["INFO", "WARNING"]
    assert pickle.loads(pickle.dumps(report)) == report


def test_sort_bytes_logs_values_that_became_null(caplog):
    nestsort.sort_bytes(b"n\n2\nx\n", by="n(integer,invalid=null)")
    assert "1 invalid value of field n" in caplog.text


def test_errors_lets_a_transaction_without_keys_keep_its_records_whole():
    bad, at = io.BytesIO(), {"o": None, "o/l": ".(integer)"}
    assert nestsort.sort_bytes(b'{"o":[{"l":[2,1]},{"l":["x",1]}]}', at=at, errors=bad) == b'{"o":[{"l":[1,2]}]}'
    assert bad.getvalue() == b'{"o":[{"l":["x",1]}]}'


def test_the_environment_gives_defaults_that_do_not_travel(monkeypatch):
    monkeypatch.setenv("NESTSORT_TEMP_DIR", "missing")
    job = nestsort.Job(by="n", max_records=2)
    pickled = pickle.dumps(job)
    with pytest.raises(OSError, match="missing"):
        job.sort_bytes(b"n\n5\n4\n3\n2\n1\n")
    monkeypatch.delenv("NESTSORT_TEMP_DIR")
    assert pickle.loads(pickled).sort(b"n\n5\n4\n3\n2\n1\n", "out").spilled_runs > 0


def test_check_names_the_first_record_out_of_order():
    assert nestsort.check(b"n\n1\n2\n", by="n").transactions["."].read == 2
    with pytest.raises(nestsort.UnsortedError) as raised:
        nestsort.check(io.BytesIO(b"n\n2\n1\n"), by="n")
    assert (raised.value.code, raised.value.line) == ("unsorted", 3)


def test_inspect_gives_the_outline_and_a_job():
    outline = nestsort.inspect(NESTED)
    (top,) = outline.transactions
    assert (outline.format, top.records, top.fields[0].path, top.fields[0].type) == ("json", 2, "id", "integer")
    assert top.transactions[0].records == 3
    assert "3 records" in str(outline)
    Path("job.toml").write_text(outline.job.replace("sort-key = 0", "sort-key = 1", 1))
    assert nestsort.sort_bytes(NESTED, job="job.toml").startswith(b'[{"id":1')


def test_validate_lists_every_problem():
    problems = nestsort.validate({"transactions": {"a": {"uniqe": True, "fields": {"n": {"sort-key": 2}}}}})
    assert {problem.code for problem in problems} == {"unknown-setting", "key-untyped", "key-gap"}
    assert {problem.line for problem in problems} == {None}
    assert nestsort.validate(DICT_JOB) == []
    assert [problem.code for problem in nestsort.validate(DICT_JOB, against=b"a,b\n1,2\n")] == ["field-not-found"]
    assert nestsort.validate(EXAMPLES / "parts.toml", against=EXAMPLES / "parts.csv") == []
    Path("job.toml").write_text("\nwrong = 1\n")
    assert ("job.toml", 2) in [(problem.file, problem.line) for problem in nestsort.validate("job.toml")]


def test_emitted_keys_give_the_order():
    lines = io.BytesIO()
    nestsort.emit_keys(b'{"n":10}\n{"n":9}\n', lines, by="n(integer)")
    assert [line.split(b"\t")[1] for line in sorted(lines.getvalue().splitlines())] == [b'{"n":9}', b'{"n":10}']


def test_parts_are_judged_as_a_whole():
    job = nestsort.Job(by="p(number)")
    parts = [job.emit_keys_of_part(data, name)[1] for name, data in [("a", b'{"p":"$5"}'), ("b", b'{"p":"4 EUR"}')]]
    job.judge(parts[0])
    with pytest.raises(nestsort.DataError) as raised:
        job.judge(sum(pickle.loads(pickle.dumps(parts)), nestsort.PartSummary()))
    assert (raised.value.code, raised.value.file) == ("mixed-values", "b")
    with pytest.raises(nestsort.JobError, match="different jobs"):
        nestsort.Job(by="q(number);p(number)").judge(parts[0])
