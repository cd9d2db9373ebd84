"""What a generator is asked for, and what it gives."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Scale:
    size: int
    """About how many bytes to generate."""
    seed: int

    def dice(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)


@dataclass(frozen=True)
class Sample:
    """The chunks of each input file and of the right output. They are made only when they are read."""

    inputs: Sequence[Iterable[bytes]]
    expected: Iterable[bytes] = ()
