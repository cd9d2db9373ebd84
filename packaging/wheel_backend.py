"""Builds one wheel with both the module and the native `nestsort` command. pip calls this, as pyproject.toml says.

maturin builds either a module or a program. So it builds the program first, which then goes into the module's wheel
as a script. With glibc, both are linked by zig against version 2.17, so that the wheel runs on older machines than the
one that built it.

`--config-settings build-args=...` passes flags to both builds, such as `--profile dev` or `--target`. Stating a
`--compatibility` there leaves zig out.
"""

import os
import platform
import shutil
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import maturin

Settings = Mapping[str, Any] | None

WHEEL_DATA = Path("packaging/wheel-data")
ZIG_MACHINES = ("x86_64", "aarch64")

os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"


def uses_zig(settings: Settings) -> bool:
    is_stated = any(flag.startswith("--compatibility") for flag in maturin.get_maturin_pep517_args(settings))
    return not is_stated and platform.libc_ver()[0] == "glibc" and platform.machine() in ZIG_MACHINES


def with_flags(settings: Settings, *flags: str) -> Settings:
    portable = ["--zig", "--compatibility", "manylinux2014"] if uses_zig(settings) else []
    return {"maturin.build-args": [*maturin.get_maturin_pep517_args(settings), *portable, *flags]}


@contextmanager
def wheel_data() -> Iterator[None]:
    """The folder exists only during a build, so that no wheel gets an old command."""
    shutil.rmtree(WHEEL_DATA, ignore_errors=True)
    (WHEEL_DATA / "scripts").mkdir(parents=True)
    try:
        yield
    finally:
        shutil.rmtree(WHEEL_DATA)


def build_command(settings: Settings) -> None:
    with tempfile.TemporaryDirectory() as folder:
        name = maturin.build_wheel(folder, with_flags(settings, "--bindings", "bin", "--manifest-path", "Cargo.toml"))
        with zipfile.ZipFile(Path(folder, name)) as wheel:
            (member,) = (member for member in wheel.namelist() if ".data/scripts/" in member)
            command = WHEEL_DATA / "scripts" / Path(member).name
            command.write_bytes(wheel.read(member))
            command.chmod(0o755)


def get_requires_for_build_wheel(config_settings: Settings = None) -> list[str]:
    zig = ["ziglang>=0.17,<0.18"] if uses_zig(config_settings) else []
    return [*maturin.get_requires_for_build_wheel(config_settings), *zig]


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: Settings = None) -> str:
    with wheel_data():
        return maturin.prepare_metadata_for_build_wheel(metadata_directory, config_settings)


def build_wheel(wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None) -> str:
    with wheel_data():
        build_command(config_settings)
        return maturin.build_wheel(wheel_directory, with_flags(config_settings))


def build_editable(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    with wheel_data():
        build_command(config_settings)
        return maturin.build_editable(wheel_directory, with_flags(config_settings))


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    with wheel_data():
        return maturin.build_sdist(sdist_directory, config_settings)


get_requires_for_build_editable = get_requires_for_build_wheel
get_requires_for_build_sdist = maturin.get_requires_for_build_sdist
prepare_metadata_for_build_editable = prepare_metadata_for_build_wheel
