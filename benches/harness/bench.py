"""Runs cases as whole processes."""

import os
import shlex
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from string import Template

from data.sample import Scale
from harness.case import Case
from harness.files import Files, current_cache, file_digest, provide
from harness.system import TIME

MIB = 1 << 20
USUAL_SIZE = 100_000_000

Pick = Callable[[list[float]], float]


class CaseError(Exception):
    """A command failed, or wrote the wrong bytes."""


@dataclass(frozen=True)
class Measure:
    size: int
    seconds: float
    peak: int
    """Resident bytes of the command's largest process."""

    @property
    def speed(self) -> float:
        """Megabytes of input a second."""
        return self.size / 1e6 / self.seconds


def summary(measures: list[Measure], pick: Pick = statistics.median) -> Measure:
    """One of the times, and the highest peak."""
    seconds = pick([measure.seconds for measure in measures])
    return Measure(measures[0].size, seconds, max(measure.peak for measure in measures))


class Bench:
    """The settings of one invocation, and a scratch folder that its commands run in."""

    def __init__(self, binary: Path, scratch: Path, size: int, seed: int, runs: int, via: str) -> None:
        self.binary, self.size, self.seed, self.runs, self.via = binary, size, seed, runs, via
        self.scratch, self.outputs, self.cache = scratch, scratch / "out", current_cache()
        (scratch / "nestsort").symlink_to(binary)
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("NESTSORT_")}
        self.environment |= {"PATH": f"{scratch}{os.pathsep}{os.environ['PATH']}", "LC_ALL": "C"}
        self.call_time = scratch / "seconds"
        self.environment |= {"BENCH_VIA": via, "BENCH_SECONDS": str(self.call_time)}

    def scaled(self, size: int) -> int:
        return max(1, round(size * self.size / USUAL_SIZE))

    def files(self, case: Case, size: int) -> Files:
        return provide(case, Scale(size, self.seed), self.cache)

    def output(self, case: Case) -> Path:
        return self.outputs / f"result{Path(case.file).suffix}"

    def measure(self, case: Case, size: int, runs: int | None = None) -> Measure:
        """Runs a case several times, and checks the bytes of the last output. The fastest run counts."""
        files = self.files(case, size)
        measures = [self.run(case, files) for _ in range(runs or self.runs)]
        self.check(case, files)
        return summary(measures, min)

    def run(self, case: Case, files: Files) -> Measure:
        shutil.rmtree(self.outputs, ignore_errors=True)
        self.outputs.mkdir()
        self._shell(self._expand(case.before, case, files))
        # A child of this process would inherit its peak, so the small `time` starts the command.
        peak = self.scratch / "peak"
        command = self._expand(case.command, case, files)
        started = time.perf_counter()
        printed = self._shell(command, case.status, (TIME, "--quiet", "--format=%M", f"--output={peak}"))
        seconds = time.perf_counter() - started
        # A call of the library times itself.
        if self.call_time.exists():
            seconds = float(self.call_time.read_text())
            self.call_time.unlink()
        if case.prints not in printed:
            raise CaseError(f"{case.prints!r} was not printed by: {command}\n{printed[:2000]}")
        return Measure(files.size, seconds, int(peak.read_text()) * 1024)

    def check(self, case: Case, files: Files) -> None:
        self._shell(self._expand(case.after, case, files))
        if file_digest(self.output(case)) != files.expected_digest:
            raise CaseError(f"wrong output from: {self._expand(case.command, case, files)}")

    def _expand(self, command: str, case: Case, files: Files) -> str:
        first = files.inputs[0]
        several = f"{shlex.quote(str(first.parent))}/*{first.suffix}"
        inputs = several if len(files.inputs) > 1 else shlex.quote(str(first))
        return Template(command).safe_substitute(IN=inputs, OUT=self.output(case).name, SIZE=files.size)

    def _shell(self, command: str, status: int = 0, wrapper: tuple[str, ...] = ()) -> str:
        result = subprocess.run(
            [*wrapper, "bash", "-o", "pipefail", "-c", command],
            cwd=self.outputs,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )
        printed = result.stdout.decode(errors="replace")
        if result.returncode != status:
            raise CaseError(f"exit {result.returncode} instead of {status} from: {command}\n{printed[:2000]}")
        return printed
