"""Paths and file objects, and what happens around them when a run fails."""

import gzip
import io
import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import nestsort
import pytest
from conftest import numbers

UNSORTED, SORTED = numbers(range(300_000, 0, -1)), numbers(range(1, 300_001))
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals, pipes or inodes")


class Trickle(io.RawIOBase):
    """Reads and writes less than it is asked to, and notes the threads that call it."""

    def __init__(self, data=b""):
        self.content, self.threads = io.BytesIO(data), set()

    def read(self, size):
        self.threads.add(threading.get_ident())
        return self.content.read(min(size, 70_001))

    def write(self, data):
        self.threads.add(threading.get_ident())
        return self.content.write(data[:70_001])


class BoomError(Exception):
    pass


def test_file_objects_are_used_only_on_the_calling_thread():
    source, target = Trickle(UNSORTED), Trickle()
    report = nestsort.sort(source, target, by="n", memory="1M")
    assert target.content.getvalue() == SORTED
    assert source.threads == target.threads == {threading.get_ident()}
    assert report.spilled_runs > 0
    assert not source.closed
    assert not target.closed


def test_large_bytes_are_sorted():
    assert nestsort.sort_bytes(UNSORTED, by="n") == SORTED


def test_gzip_is_undone_once():
    Path("in.csv.gz").write_bytes(gzip.compress(b"n\n2\n1\n"))
    with gzip.open("in.csv.gz") as source, gzip.open("a.csv.gz", "wb") as target:
        nestsort.sort(source, target, by="n")
    nestsort.sort("in.csv.gz", "b.csv.gz", by="n")
    with Path("in.csv.gz").open("rb") as source, Path("c.csv.gz").open("wb") as target:
        nestsort.sort(source, target, by="n")
    assert [gzip.decompress(Path(f"{name}.csv.gz").read_bytes()) for name in "abc"] == [b"n\n1\n2\n"] * 3


def test_inputs_are_joined_and_every_output_gets_the_result():
    Path("a.csv").write_bytes(b"n\n3\n")
    with tempfile.SpooledTemporaryFile() as spooled, Path("flushed.csv").open("wb") as buffered:
        inputs = (source for source in [Path("a.csv"), io.BytesIO(b"n\n2\n"), b"n\n1\n"])
        nestsort.sort(inputs, ["a.csv", spooled, buffered], by="n")
        spooled.seek(0)
        assert spooled.read() == Path("a.csv").read_bytes() == Path("flushed.csv").read_bytes() == b"n\n1\n2\n3\n"


def test_in_place_names_what_it_changed():
    Path("a.csv").write_bytes(b"n\n1\n2\n")
    Path("b.csv").write_bytes(b"n\n2\n1\n")
    assert nestsort.sort(Path().glob("*.csv"), by="n", in_place=True).changed == [Path("b.csv")]
    assert Path("b.csv").read_bytes() == b"n\n1\n2\n"


def test_a_result_must_go_somewhere():
    with pytest.raises(nestsort.JobError, match="nowhere"):
        nestsort.sort(b"n\n1\n", by="n")


@posix_only
def test_files_that_would_destroy_each_other_are_refused():
    path, both = Path("a.csv"), io.BytesIO(b"n\n2\n1\n")
    path.write_bytes(b"n\n2\n1\n")
    with path.open("ab") as appending, pytest.raises(nestsort.JobError, match="which this run uses"):
        nestsort.sort(path, appending, by="n")
    with path.open("rb") as reading, pytest.raises(nestsort.JobError, match="is an input"):
        nestsort.sort(reading, "out.csv", by="n(integer)", errors=path)
    with pytest.raises(nestsort.JobError, match="twice"):
        nestsort.sort(both, both, by="n")
    assert path.read_bytes() == both.getvalue() == b"n\n2\n1\n"

    Path("job.toml").write_text('transactions.".".fields.n = { sort-key = 1, type = "integer" }')
    with pytest.raises(nestsort.JobError, match="is the job"):
        nestsort.sort(path, "job.toml", job=nestsort.Job("job.toml"), threads=1)


def test_text_files_are_refused():
    with pytest.raises(TypeError, match="binary"):
        nestsort.sort(io.StringIO("n\n1\n"), "out.csv", by="n")
    with pytest.raises(TypeError, match="binary"):
        nestsort.sort(b"n\n1\n", io.StringIO(), by="n")


@pytest.mark.parametrize("exception", [BoomError(), BrokenPipeError(), InterruptedError(), KeyboardInterrupt()])
@pytest.mark.parametrize("method", ["read", "write", "flush", "progress"])
def test_an_exception_comes_back_as_itself_and_no_file_changes(folder, method, exception):
    def fail(*_):
        raise exception

    source, target = Trickle(b"n\n2\n1\n"), Trickle()
    setattr(source if method == "read" else target, method, fail)
    Path("out.csv").write_bytes(b"old")
    with pytest.raises(type(exception)) as raised:
        nestsort.sort(source, ["out.csv", target], by="n", progress=fail if method == "progress" else None)
    vars(target).pop("flush", None)
    assert raised.value is exception
    assert [(file.name, file.read_bytes()) for file in folder.iterdir()] == [("out.csv", b"old")]


def test_progress_rises_to_the_whole():
    seen = []
    nestsort.sort(UNSORTED, "out.csv", by="n", progress=seen.append)
    assert [(own.read, own.written) for own in seen] == sorted((own.read, own.written) for own in seen)
    assert (seen[-1].phase, seen[-1].read, seen[-1].written) == ("writing", len(UNSORTED), len(UNSORTED))


@posix_only
def test_other_threads_run_during_a_sort():
    # With the lock held, nobody could write to the pipe for which the sort waits.
    os.mkfifo("pipe.csv")
    threading.Timer(0.05, Path("pipe.csv").write_bytes, [b"n\n2\n1\n"]).start()
    nestsort.sort("pipe.csv", "out.csv", by="n")
    assert Path("out.csv").read_bytes() == b"n\n1\n2\n"


@posix_only
@pytest.mark.parametrize("source", ["Endless()", "sys.stdin.buffer", "'/dev/stdin'"])
def test_ctrl_c_stops_a_run_that_would_never_end(folder, source):
    program = f"""
import os, signal, sys, threading, nestsort
class Endless:
    def read(self, size):
        return b"2\\n1\\n" * (size // 4)
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    nestsort.sort({source}, "out.csv", by=".", format="jsonl")
except KeyboardInterrupt:
    sys.exit(7)
"""
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE) as child:
        try:
            assert child.wait(30) == 7
        finally:
            child.kill()
    assert list(folder.iterdir()) == []


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_file_objects_are_streamed_in_bounded_memory():
    program = """
import nestsort, re
class Source:
    left = 200
    def read(self, size):
        self.left -= 1
        return b'{"n":%d,"pad":"%s"}\\n' % (self.left, b"x" * 10_000) * 100 if self.left >= 0 else b""
class Target:
    size = 0
    def write(self, data):
        self.size += len(data)
target = Target()
nestsort.sort(Source(), target, by="n", format="jsonl", memory="8M")
print(target.size >> 20, int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) >> 10)
"""
    written, peak = map(int, subprocess.run([sys.executable, "-c", program], capture_output=True).stdout.split())
    assert written > 190
    assert peak < 90
