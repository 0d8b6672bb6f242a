"""Runs the command that was installed with this package."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path


class ProfscopeError(Exception):
    """The tool has refused a profile or an option. The message is the tool's."""


def executable() -> Path:
    """It need not be on the PATH, as a notebook's kernel often runs in an environment that was not activated."""
    for file in metadata.files("profscope") or []:
        if file.name in ("profscope", "profscope.exe"):
            return Path(file.locate()).resolve()
    raise ProfscopeError("The command profscope is missing from this package. Install the package again.")


def run(arguments: Sequence[str], folder: Path | None = None) -> str:
    """Returns what the tool prints, and passes its warnings on."""
    plain = {**os.environ, "NO_COLOR": "1"}
    ended = subprocess.run(
        [executable(), *arguments], cwd=folder, env=plain, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8"
    )
    if ended.returncode != 0:
        raise ProfscopeError(ended.stderr.strip().removeprefix("error: "))
    sys.stderr.writelines(line for line in ended.stderr.splitlines(keepends=True) if not line.startswith("note: "))
    return ended.stdout
