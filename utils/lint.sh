#!/bin/sh
# Checks the format and style of all C++ and Python. Needs a finished build.
set -eu
cd "$(dirname "$0")/.."

utils/install.sh clang-format-22 clang-tidy-22 ||
  echo "Using the clang-format-22 and clang-tidy-22 on PATH."

.venv/bin/ruff check
.venv/bin/ruff format --check
.venv/bin/mypy
git ls-files -z '*.cpp' '*.h' '*.c' | xargs -0 clang-format-22 --dry-run --Werror
git ls-files -z '*.cpp' ':!benchmarks' ':!examples' |
  xargs -0 -n 1 -P "$(nproc)" clang-tidy-22 -p build --quiet
# These are compiled by the tests and the harness, not by CMake.
git ls-files -z '*.c' 'benchmarks/*.cpp' 'examples/*.cpp' |
  xargs -0 -I{} clang-tidy-22 --quiet --header-filter='(benchmarks|test)/' {} -- \
    -fopenmp -D_GNU_SOURCE -Iruntime/include
