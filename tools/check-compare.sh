#!/usr/bin/env bash
# Runs three programs with a known fix from their source, and checks that `compare` names the verdict and the cause.
# Usage: tools/check-compare.sh PROFSCOPE CASES. Needs Debian's zlib1g-dev, libguava-java and libcommons-lang3-java.
set -euo pipefail
profscope=$(realpath "$1") cases=$(realpath "$2") folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

check() {
  "$profscope" compare "$1" "$2" --format json >answer.json
  jq -r '.text, .causes[].text' answer.json
  jq -e --arg cause "$3" '.verdict == "faster" and any(.causes[]; .text | contains($cause))' answer.json
}

python3 -m venv python
python/bin/pip install --quiet --disable-pip-version-check pandas jinja2
cp "$cases"/python-quadratic-regex/*.py .
python3 gen.py
check 'python/bin/python job_before.py' 'python/bin/python job_after.py' clean

export CLASSPATH=.:/usr/share/java/guava.jar:/usr/share/java/commons-lang3.jar
javac -d . "$cases/java-lock-gc/Service.java"
check 'java -Xmx512m shop.Service' 'java -Xmx512m -DfixLock=true shop.Service' Rates.locked

# Only perf sees this program's wait, and only where it may sample the kernel.
if perf record -q -e context-switches/period=1/ -o /dev/null true 2>/dev/null; then
  c++ -O2 -g -pthread -o pack "$cases/parallel-serial-phase/pack.cpp" -lz
  check ./pack './pack fixed' fetch_manifest
else
  echo "perf may not sample the kernel here, so parallel-serial-phase is skipped." >&2
fi
