"""`python -m profscope`, for an environment whose commands are not on the PATH."""

import os
import subprocess
import sys

from ._tool import executable

command = [str(executable()), *sys.argv[1:]]
# On Windows, exec returns to the shell while the new program still runs.
if os.name == "nt":
    sys.exit(subprocess.call(command))
os.execv(command[0], command)
