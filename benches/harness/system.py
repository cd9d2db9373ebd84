"""The programs that the benchmarks need."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
PROGRAMS = PROJECT / "target" / "bench" / "peers"
SAXON = "/usr/share/java/Saxon-HE.jar"
TIME = "/usr/bin/time"
PACKAGES = {
    SAXON: "libsaxonhe-java",
    TIME: "time",
    "/usr/include/pugixml.hpp": "libpugixml-dev",
    "/usr/include/simdjson.h": "libsimdjson-dev",
    "g++": "g++",
    "gzip": "gzip",
    "iconv": "libc-bin",
    "java": "default-jre-headless",
    "jq": "jq",
}


def require(*needs: str) -> None:
    """Exits with the packages to install unless every program or file is there."""
    missing = [need for need in needs if not (Path(need).exists() if "/" in need else shutil.which(need))]
    if missing:
        packages = " ".join(PACKAGES[need] for need in missing)
        sys.exit(f"Missing: {', '.join(missing)}. On Debian or Ubuntu, run: sudo apt-get install {packages}")


def build_peer(library: str) -> None:
    """Compiles the hand-written program on a C++ library, for this very processor."""
    PROGRAMS.mkdir(parents=True, exist_ok=True)
    source, program = PROJECT / "benches" / "peers" / f"with_{library}.cpp", PROGRAMS / library
    if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
        options = ["-std=c++17", "-O3", "-DNDEBUG", "-march=native"]
        subprocess.run(["g++", *options, source, "-o", program, f"-l{library}"], check=True)


def build_release(*target: str) -> Path:
    if shutil.which("cargo") is None:
        sys.exit("Missing: cargo. Install Rust, or name a built program with --binary")
    command = ["cargo", "build", "--release", "--locked", *target, "--message-format=json-render-diagnostics"]
    build = subprocess.run(command, cwd=PROJECT, stdout=subprocess.PIPE, check=False)
    if build.returncode != 0:
        sys.exit("The release build failed")
    messages = map(json.loads, build.stdout.splitlines())
    kind = "bench" if target else "bin"
    return next(Path(built["executable"]) for built in messages if built.get("target", {}).get("kind") == [kind])


def first_line(*command: str | Path) -> str:
    """The first line that a command prints, on either stream."""
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    return result.stdout.partition("\n")[0]
