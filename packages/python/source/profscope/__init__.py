"""Shows profiles in a notebook or a browser. The command `profscope` does the work."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ._showing import Profile, show
from ._tool import ProfscopeError

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

__all__ = ["Profile", "ProfscopeError", "show"]


def load_ipython_extension(shell: InteractiveShell) -> None:
    """`%load_ext profscope` calls this."""
    from ._magic import register

    register(shell)
