#!/bin/sh
# Builds dist/tpal-*.whl, which holds MLIR and LLVM, with the compilers and the
# MLIR that build/ is configured with.
set -eu
cd "$(dirname "$0")/.."

cached() { sed -n "s/^$1:[A-Z]*=//p" build/CMakeCache.txt; }

work=$PWD/build-wheel
export PATH="$PWD/.venv/bin:$PATH"

rm -rf "$work/unrepaired" "$work/repaired"
CC=$(cached CMAKE_C_COMPILER) CXX=$(cached CMAKE_CXX_COMPILER) \
  LDFLAGS=$(cached CMAKE_EXE_LINKER_FLAGS) MLIR_DIR=$(cached MLIR_DIR) \
  python -m pip wheel . --no-deps --no-build-isolation --disable-pip-version-check \
  --wheel-dir "$work/unrepaired" --config-settings build-dir="$work" \
  --config-settings cmake.define.TPAL_BUNDLE_RUNNER_UTILS=ON

# The copies of the runner utilities no longer have MLIR beside them.
LD_LIBRARY_PATH=$(cached MLIR_DIR)/../.. \
  auditwheel repair --wheel-dir "$work/repaired" "$work"/unrepaired/tpal-*.whl
mkdir -p dist
rm -f dist/tpal-*.whl
mv "$work"/repaired/tpal-*.whl dist
echo "Wrote" dist/tpal-*.whl
