"""What one measurement is made of."""

from collections.abc import Callable
from dataclasses import dataclass

from data.sample import Sample, Scale


@dataclass(frozen=True)
class Case:
    """A shell command on a generated input.

    In the three commands, `$IN` is the input files, `$SIZE` their length in bytes, and `$OUT` the file that must hold
    the sample's expected bytes in the end. A missing `$OUT` counts as empty.
    """

    name: str
    file: str
    """The input's name. Cases with one name share one file, so they must generate the same input."""
    sample: Callable[[Scale], Sample]
    command: str
    before: str = ""
    """Runs before the clock starts."""
    after: str = ""
    """Runs after the clock has stopped."""
    status: int = 0
    prints: str = ""
    """A text that the command must print."""
    baseline: "Case | None" = None
    """The case whose speed this one is compared with."""
    goal: float = 0.5
    """The share of the baseline's speed that it must reach."""
    converter: "Case | None" = None
    """A second comparison: a tool that does the case's decoding or compressing and nothing else."""
