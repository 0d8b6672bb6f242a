"""From a file or a profiler's object to the viewer."""

from __future__ import annotations

import contextlib
import cProfile
import linecache
import marshal
import os
import pstats
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Union

from . import _cell, _tool

Profile = Union[str, "os.PathLike[str]", cProfile.Profile, pstats.Stats]
# How cProfile names a function: its file, its first line and its name.
Function = tuple[str, int, str]

USUAL_HEIGHT = 720
PATH_OPTIONS = ("--baseline", "--executable", "--source")
# What `%%profscope` calls the code of a cell starts with this.
CELL_PREFIX = "<profiled "


def show(profile: Profile, *, baseline: Profile | None = None, options: Sequence[str] = (), height: int = USUAL_HEIGHT) -> None:
    """Shows a profile in the notebook's cell, or else in the browser.

    `baseline` is an earlier run to compare with. `options` are those of `profscope report`, such as `["--hide", "numpy"]`.
    `height` is that of the viewer in a cell, in pixels. Outside a notebook, this returns when `profscope open` ends.
    """
    with tempfile.TemporaryDirectory(prefix="profscope-") as temporary:
        folder = Path(temporary)
        arguments = [str(as_file(profile, folder / "profile")), *with_absolute_paths(options)]
        if baseline is not None:
            arguments += ["--baseline", str(as_file(baseline, folder / "baseline"))]
        if is_in_notebook():
            display(arguments, folder, height)
        else:
            open_in_browser(arguments)


def with_absolute_paths(options: Sequence[str]) -> list[str]:
    """The tool may run in another folder."""
    words = [word for option in options for word in (option.split("=", 1) if option.startswith(PATH_OPTIONS) else [option])]
    return [os.path.abspath(word) if before in PATH_OPTIONS else word for before, word in zip(["", *words], words)]


def shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def is_in_notebook() -> bool:
    return hasattr(shell(), "kernel")


def open_in_browser(arguments: list[str]) -> None:
    # Ctrl-C is how the user ends the command.
    with contextlib.suppress(KeyboardInterrupt):
        if subprocess.call([_tool.executable(), "open", *arguments]) != 0:
            raise _tool.ProfscopeError("The profile could not be shown. The reason is on standard error.")


def display(arguments: list[str], folder: Path, height: int) -> None:
    """A notebook is saved and passed on, so it gets no source but that of its own cells, unless the options ask for more."""
    command = ["report", "-o", "-", *arguments]
    if "--include-source" in arguments:
        report = _tool.run([*command, "--source", str(folder)])
    elif has_cells(folder) and not any(argument.startswith(("--redact", "--source")) for argument in arguments):
        # The tool looks for source under the folder that it runs in.
        report = _tool.run([*command, "--include-source"], folder)
    else:
        report = _tool.run(command)
    if _cell.FIELD not in report:
        # An option such as --help has made the tool print something else.
        raise _tool.ProfscopeError(report)
    shell().display_pub.publish({"text/html": _cell.frame(report, height), "text/plain": "Profscope shows a profile here."})


def has_cells(folder: Path) -> bool:
    return any(folder.glob("*.py"))


def as_file(profile: Profile, path: Path) -> Path:
    """An object is written to `path`, with the source of the cells that it names beside it."""
    if not isinstance(profile, (cProfile.Profile, pstats.Stats)):
        return Path(profile).absolute()
    if isinstance(profile, cProfile.Profile):
        profile.create_stats()
    stats: dict[Function, Any] = vars(profile)["stats"]
    if not stats:
        raise _tool.ProfscopeError("This profile is empty, because nothing ran while it was enabled.")
    cells = {file: write_cell(file, path.parent) for file in {file for file, _, _ in stats}}

    def renamed(function: Function) -> Function:
        return (cells.get(function[0]) or function[0], *function[1:])

    rows = {
        renamed(name): (*row[:-1], {renamed(caller): call for caller, call in row[-1].items()}) for name, row in stats.items()
    }
    path.write_bytes(marshal.dumps(rows))
    return path


def write_cell(file: str, folder: Path) -> str | None:
    """Returns the new file's name, or None if `file` is no cell. A kernel makes up paths for cells, but writes no files."""
    if file.startswith(CELL_PREFIX):
        title = file.removeprefix(CELL_PREFIX).removesuffix(">")
    elif shell() and (label := shell().compile.format_code_name(file)):
        title = label[1]
    else:
        return None
    name = f"{title}.py"
    (folder / name).write_text("".join(linecache.getlines(file)), encoding="utf-8")
    return name
