#!/bin/sh
# Fetches the Numba packages that the manual's figures were measured with, and what
# they need beside .venv. Takes the folder to put them in; by default, where
# benchmarks.packages looks.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
"$root/.venv/bin/pip" install --quiet --disable-pip-version-check --no-deps --upgrade \
  --target "${1:-$root/build/packages}" \
  numbagg==0.10.0 quantecon==0.11.4 resampy==0.4.3 stumpy==1.14.1 tslearn==0.11.0 \
  certifi charset_normalizer idna joblib mpmath narwhals pandas requests scikit-learn \
  sympy urllib3
