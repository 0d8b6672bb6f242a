"""Starts cProfile in each Python that `profscope record` runs.

Python imports a module of this name when it starts, and the tool has put this folder first on its path.
"""

import atexit
import cProfile
import os
import sys


def run_hidden_module() -> None:
    """Imports the sitecustomize that Python would have found without this one."""
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = this


def profile_until_exit(folder: str) -> None:
    profile = cProfile.Profile()

    def save() -> None:
        profile.dump_stats(os.path.join(folder, str(os.getpid())))

    # The handlers run in reverse. `disable` is a built-in, so no function of this file is in the profile.
    atexit.register(save)
    atexit.register(profile.disable)
    profile.enable()


run_hidden_module()
if "PROFSCOPE_CPROFILE" in os.environ:
    profile_until_exit(os.environ["PROFSCOPE_CPROFILE"])
