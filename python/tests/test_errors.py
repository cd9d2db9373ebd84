"""Exceptions, and the mends that they offer."""

import errno
import pickle
import threading

import nestsort
import pytest


def raised(kind, call, *arguments, **keywords):
    """The exception of the call, once it has been through pickling."""
    with pytest.raises(kind) as caught:
        call(*arguments, **keywords)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), str(copy), vars(copy)) == (type(caught.value), str(caught.value), vars(caught.value))
    return copy


def test_a_bad_value_has_its_place(folder):
    (folder / "ledger.csv").write_text("id,amount\n1,9\n2,many\n")
    error = raised(nestsort.DataError, nestsort.sort, "ledger.csv", "out.csv", by="amount(number)")
    assert isinstance(error, nestsort.Error)
    assert (error.code, error.file, error.line, error.record) == ("invalid-value", "ledger.csv", 3, 2)
    assert (error.field, error.value) == ("amount", "many")
    assert str(error).startswith("ledger.csv:3:")
    assert not (folder / "out.csv").exists()


def test_a_wrong_job_lists_its_problems():
    error = raised(nestsort.JobError, nestsort.Job, by="a(numbr);b(dsc)")
    assert (error.code, len(error.problems)) == ("invalid-job", 2)
    assert "numbr" in str(error)


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"by": "n", "memory": "lots"}, "memory"),
        ({"by": "n", "format": "yaml"}, "yaml"),
        ({"by": "n", "limit": -1}, "limit"),
        ({"by": "n", "unique": "no"}, "unique"),
        ({"by": "n", "header": True, "no_header": True}, "contradicts"),
        ({"by": "n", "job": {}}, "by= cannot"),
        ({"id": "i", "parent": "p", "limit": 1}, "limit="),
        ({}, "by="),
    ],
)
def test_a_wrong_setting_is_a_job_error(keywords, words):
    assert words in str(raised(nestsort.JobError, nestsort.sort_bytes, b"n\n1\n", **keywords))


@pytest.mark.parametrize(
    ("data", "keywords", "words"),
    [
        (b"", {"uniqe": True}, "Did you mean 'unique'"),
        (b"", {"at": {"a": {"memory": 1}}}, "'memory'"),
        (b"", {"at": ["a"]}, "at is a path"),
        (b"", {"by": {"a", "b"}}, "by is a str"),
        (b"", {"by": b"a"}, "by is a str"),
        ("n\n1\n", {"by": "n"}, "encode"),
        (5, {"by": "n"}, "int"),
    ],
)
def test_a_wrong_call_is_a_type_error(data, keywords, words):
    with pytest.raises(TypeError, match=words):
        nestsort.sort_bytes(data, **keywords)


def test_a_failure_of_the_system_is_an_os_error():
    error = raised(FileNotFoundError, nestsort.sort, "missing.csv", "out.csv", by="n")
    assert (error.errno, error.code) == (errno.ENOENT, "io")
    assert "missing.csv" in str(error)
    raised(FileNotFoundError, nestsort.sort, b"n\n1\n", "missing/out.csv", by="n")
    raised(IsADirectoryError, nestsort.sort, b"n\n1\n", ".", by="n")
    raised(FileNotFoundError, nestsort.Job, "missing.toml")


def test_hints_are_spelt_as_keywords():
    assert "header=False" in raised(nestsort.Error, nestsort.sort_bytes, b"a,b\n", by="#2").hint
    assert "encoding=" in raised(nestsort.DataError, nestsort.sort_bytes, b'["\xe9"]', by=".").hint
    job = nestsort.Job(at="x", by=".")
    assert "optional=True" in raised(nestsort.DataError, job.sort_bytes, b'{"a":[1]}').hint
    written = nestsort.Job(job.to_dict())
    assert "`optional = true` in the job" in raised(nestsort.DataError, written.sort_bytes, b'{"a":[1]}').hint


@pytest.mark.parametrize("depth", [250, 500, 1000, 100_000])
def test_deep_nesting_does_not_overflow_a_small_stack(depth):
    data, results = b'{"a":' * depth + b"1" + b"}" * depth, []

    def sort():
        try:
            results.append(nestsort.sort_bytes(data, at="//", members=True) == data)
        except nestsort.DataError as error:
            results.append(error.code == "limit-exceeded")

    usual = threading.stack_size(512 << 10)
    thread = threading.Thread(target=sort)
    thread.start()
    threading.stack_size(usual)
    thread.join()
    assert results == [True]
