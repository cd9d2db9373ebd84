"""Generated inputs, and the digests of their expected outputs, kept between runs."""

import hashlib
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from data.sample import Scale
from harness.case import Case
from harness.system import PROJECT

CACHE = PROJECT / "target" / "bench" / "data"


@dataclass(frozen=True)
class Files:
    inputs: list[Path]
    expected_digest: str

    @property
    def size(self) -> int:
        return sum(path.stat().st_size for path in self.inputs)


def digest(chunks: Iterable[bytes]) -> str:
    state = hashlib.sha256()
    for chunk in chunks:
        state.update(chunk)
    return state.hexdigest()


def file_digest(path: Path) -> str:
    if not path.exists():
        return digest([])
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def current_cache() -> Path:
    """The folder for what today's generators make. What other versions of them made is deleted."""
    sources = sorted((PROJECT / "benches").glob("*/*.py"))
    folder = CACHE / digest(source.read_bytes() for source in sources)[:8]
    for stale in set(CACHE.glob("*")) - {folder}:
        shutil.rmtree(stale)
    return folder


def provide(case: Case, scale: Scale, cache: Path) -> Files:
    """Generates whatever an earlier run has not left."""
    home = cache / f"{scale.size}-{scale.seed}"
    folder, note = home / case.file, home / f"{case.file}.{case.name}.sha256"
    extension = Path(case.file).suffix
    if not (note.exists() and folder.exists()):
        sample = case.sample(scale)
        if not folder.exists():
            unfinished = home / "unfinished"
            shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir(parents=True)
            for number, chunks in enumerate(sample.inputs):
                with (unfinished / f"{number:04}{extension}").open("wb") as file:
                    file.writelines(chunks)
            unfinished.rename(folder)
        note.write_text(digest(sample.expected))
    return Files(sorted(folder.glob(f"*{extension}")), note.read_text())
