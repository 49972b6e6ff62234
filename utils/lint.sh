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

# For what the tests and the harness compile, and CMake does not. Takes flags.
tidy_alone() {
  xargs -0 -I{} -P "$(nproc)" \
    clang-tidy-22 --quiet --header-filter='(benchmarks|test)/' {} -- \
    -D_GNU_SOURCE -Iruntime/include "$@"
}
git ls-files -z '*.c' 'examples/*.cpp' | tidy_alone -fopenmp
git ls-files -z 'benchmarks/peers/native/*.cpp' | tidy_alone -std=c++20 -fopenmp
# oneTBB's headers are slow to check, so one peer stands for all with them.
git ls-files -z benchmarks/peers/native/spmv.cpp | tidy_alone -std=c++20 -DPEER_TBB
