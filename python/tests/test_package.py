"""The installed wheel, and the examples of the docs."""

import contextlib
import importlib.metadata
import io
import re
import shutil
import subprocess
from pathlib import Path

import nestsort
import pytest
from conftest import COMMAND, PROJECT

PAGES = [PROJECT / "README.md", *PROJECT.glob("docs/**/*.md")]


def test_the_command_is_the_program_itself_and_of_the_same_version():
    assert not Path(shutil.which(COMMAND.name, path=COMMAND.parent)).read_bytes().startswith(b"#!")
    printed = subprocess.run([COMMAND, "--version"], capture_output=True, text=True, check=True).stdout
    assert printed.split() == ["nestsort", nestsort.__version__]
    assert nestsort.__version__ == importlib.metadata.version("nestsort")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_the_examples_of_a_page_print_what_it_says(page, folder):
    """They run in order, beside `examples/` and its files. A `text` block right after one is what it prints."""
    shutil.copytree(PROJECT / "examples", folder / "examples")
    shutil.copytree(PROJECT / "examples", folder, dirs_exist_ok=True)
    names, text = {}, page.read_text("utf-8")
    blocks = r"^```(python|\w+ file=\S+)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?"
    for block in re.finditer(blocks, text, re.MULTILINE | re.DOTALL):
        if "file=" in block[1]:
            (folder / block[1].partition("=")[2]).write_text(block[2], "utf-8")
            continue
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(compile("\n" * text.count("\n", 0, block.start(2)) + block[2], page, "exec"), names)
        assert block[3] in (None, printed.getvalue())
