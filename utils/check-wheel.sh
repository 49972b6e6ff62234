#!/bin/sh
# Installs the given wheel in a clean environment away from the checkout, and
# checks that its package and tools work with no MLIR or LLVM but its own.
set -eu
source=$(cd "$(dirname "$0")/.." && pwd)
wheel=$(realpath "$1")
work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
cd "$work"

"$source/.venv/bin/python" -m venv "a venv"
export PATH="$work/a venv/bin:$PATH"
pip install --quiet --disable-pip-version-check "$wheel"
cp -r "$source/examples" .
export TPAL_CACHE_DIR="$work/cache" TPAL_HEARTBEAT=every:3 TPAL_STATS=1

# Runs a command that must print the first argument, and promote.
expect() {
  wanted=$1
  shift
  "$@" >stdout 2>stderr && grep -qx "$wanted" stdout &&
    grep -q 'promotions=[1-9]' stderr && return
  cat stdout stderr
  echo "error: '$*' did not print $wanted and promote" >&2
  exit 1
}

# The loader logs each library that any of these processes starts.
export LD_DEBUG=libs LD_DEBUG_OUTPUT="$work/loaded"
tpal-opt examples/collatz.mlir --tpal-pipeline -o lowered.mlir 2>/dev/null
expect 350 tpal-run lowered.mlir
expect 350 tpal-run lowered.mlir --simulate=4
tpal-compile examples/collatz.mlir -o collatz
expect 350 ./collatz
tpal-profile --help >/dev/null
tpal-tune --help >/dev/null 2>&1
tpal-compile examples/embedding/histogram.mlir --emit=shared -o histogram.so

cat >use.py <<'END'
import ctypes
import importlib.metadata
from pathlib import Path

import numpy as np
import tpal

assert tpal.__version__ == importlib.metadata.version("tpal")


@tpal.jit
def total(x):
    s = 0
    for i in tpal.prange(len(x)):
        s += x[i]
    return s


print(total(np.arange(1_000_000)), flush=True)
with tpal.simulate(4) as simulation:
    total(np.arange(1_000_000))
assert simulation.regions
# This one prints, through the runner utilities.
tpal.compile(Path("examples/collatz.mlir")).main()

ctypes.CDLL("./histogram.so")
maps = Path("/proc/self/maps").read_text().splitlines()
runtimes = {line[line.index("/") :] for line in maps if "libtpal_runtime" in line}
assert len(runtimes) == 1, runtimes
END
expect 499999500000 python use.py
grep -qx 350 stdout
unset LD_DEBUG

cat loaded.* | sed -n 's/.*calling init: //p' | grep -E 'LLVM|MLIR|mlir|tpal' >ours
grep -q libLLVM ours
if grep -v "^$work/\|^\./" ours; then
  echo "error: these libraries are not the wheel's" >&2
  exit 1
fi
echo "$(basename "$wheel") works, and needs no other MLIR or LLVM"
