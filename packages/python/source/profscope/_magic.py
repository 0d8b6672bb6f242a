"""`%%profscope`, which profiles a cell."""

from __future__ import annotations

import ast
import cProfile
import linecache
import shlex
import sys
from typing import TYPE_CHECKING

from ._showing import CELL_PREFIX, show
from ._tool import ProfscopeError

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

RESULT = "_profscope_result"
LAST_PROFILE = "_profile"


def register(shell: InteractiveShell) -> None:
    def profscope(line: str, cell: str) -> object:
        """Runs the cell under cProfile, and shows its findings. The line may have options of `profscope report`."""
        options = shlex.split(line, comments=True)
        # The first line stands for that of the magic, so that the numbers are those of the cell.
        source = f"# %%profscope {line}\n" + "\n" * (len(cell) - len(cell.lstrip("\n"))) + shell.transform_cell(cell)
        name = f"{CELL_PREFIX}In[{current_number(shell)}]>"
        linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
        module = ast.parse(source, name)
        # The shell's compiler knows which `from __future__` imports the notebook has made.
        code = shell.compile(module if cell.rstrip().endswith(";") else keeping_result(module), name, "exec")  # type: ignore[arg-type]
        profile = cProfile.Profile()
        try:
            profile.runctx(code, shell.user_global_ns, shell.user_ns)  # type: ignore[arg-type]
        finally:
            # A cell that was interrupted for being slow is the one whose profile is wanted most.
            shell.user_ns[LAST_PROFILE] = profile
            show_or_explain(profile, options)
        return shell.user_ns.pop(RESULT, None)

    shell.register_magic_function(profscope, "cell")


def show_or_explain(profile: cProfile.Profile, options: list[str]) -> None:
    """A mistake in an option must not cost the run."""
    try:
        show(profile, options=options)
    except ProfscopeError as error:
        print(
            f"{error}\nThe profile is kept. To see it, run `import profscope; profscope.show({LAST_PROFILE})`.", file=sys.stderr
        )


def current_number(shell: InteractiveShell) -> int:
    """Releases of IPython differ in when they count a cell, but its history has it at once."""
    return len(shell.user_ns["In"]) - 1


def keeping_result(module: ast.Module) -> ast.Module:
    """A notebook shows the value of a cell's last expression."""
    if module.body and isinstance(last := module.body[-1], ast.Expr):
        module.body[-1] = ast.copy_location(ast.Assign([ast.Name(RESULT, ast.Store())], last.value), last)
    return ast.fix_missing_locations(module)
