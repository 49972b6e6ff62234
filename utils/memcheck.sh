#!/bin/sh
# Runs pytest under Valgrind. Unlike a sanitizer, that also sees what LLVM's
# prebuilt libraries do with the memory that we give them.
set -eu
cd "$(dirname "$0")/.."

command -v valgrind >/dev/null || utils/install.sh valgrind
PYTHONMALLOC=malloc valgrind --quiet --error-exitcode=1 --fair-sched=yes \
  --undef-value-errors=no --suppressions=utils/memcheck.supp \
  .venv/bin/python -m pytest -q "$@"
