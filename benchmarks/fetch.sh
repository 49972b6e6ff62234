#!/bin/sh
# Fetches other people's programs and models, at the versions that were measured.
#
#   benchmarks/fetch.sh [--originals DIR] [NAME...]
#
# With no name it fetches everything, about 3 GB. It leaves alone what is there.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
originals=$root/build/originals
if [ "${1:-}" = --originals ]; then
  originals=${2:?needs a folder}
  shift 2
fi
everything="parlaylib lace pbbsbench bots inncabs npbench packages models"
[ $# -gt 0 ] || set -- $everything

# Takes a folder, a repository on GitHub and a commit.
check_out() {
  git init --quiet "$1"
  git -C "$1" fetch --quiet --depth=1 "https://github.com/$2" "$3"
  git -C "$1" checkout --quiet FETCH_HEAD
}

install() {
  python=$1
  shift
  "$python" -m pip install --quiet --disable-pip-version-check "$@"
}

# Takes a name and a folder.
fetch() {
  case $1 in
  parlaylib) check_out "$2" cmuparlay/parlaylib 51017699dcc421f80479cdb238d3092233ad0d26 ;;
  lace) check_out "$2" trolando/lace d4b8c08958e55adcc8378e73b8470a51c550efc4 ;;
  bots) check_out "$2" bsc-pm/bots 2607a695128727a3f6c98754367705443663136d ;;
  inncabs) check_out "$2" PeterTh/inncabs 6c13f1c26ac0b86a859ab03bfc0e03e7dc7d21dd ;;
  npbench) check_out "$2" spcl/npbench f2d7f27d87ba4881991e62c18a607aa6ba52b260 ;;
  pbbsbench)
    check_out "$2" cmuparlay/pbbsbench 3932578095bb73a2b5dbf8102ed5ebe3f5041b19
    # PBBS pins an older ParlayLib.
    check_out "$2/parlaylib" cmuparlay/parlaylib f8e38c71efc209ff60cf31bce3723e74d3730832
    ;;
  packages)
    # The Numba packages, and then what they need beside .venv.
    install "$root/.venv/bin/python" --no-deps --target "$2" \
      numbagg==0.10.0 quantecon==0.11.4 resampy==0.4.3 stumpy==1.14.1 tslearn==0.11.0 \
      joblib==1.6.0 mpmath==1.4.1 narwhals==2.31.0 pandas==3.1.2 scikit-learn==1.9.1 \
      sympy==1.14.0 certifi charset_normalizer idna requests urllib3
    ;;
  models)
    python3 -m venv "$2/venv"
    install "$2/venv/bin/python" \
      iree-base-compiler==3.14.0 iree-base-runtime==3.14.0 onnx==1.24.0 \
      onnxruntime==1.32.0 safetensors==0.8.0 huggingface_hub==2.8.0 numpy==2.4.6
    PYTHONPATH=$root HF_HOME=$2/downloads \
      "$2/venv/bin/python" -B -m benchmarks.peers.models.fetch "$2"
    ;;
  esac
}

for name; do
  case " $everything " in
  *" $name "*) ;;
  *)
    echo "error: '$name' is none of: $everything" >&2
    exit 2
    ;;
  esac
done
mkdir -p "$originals"
for name; do
  [ ! -d "$originals/$name" ] || continue
  echo "Fetching $name"
  # It gets its name only when it is whole.
  rm -rf "$originals/$name.partial"
  fetch "$name" "$originals/$name.partial"
  mv "$originals/$name.partial" "$originals/$name"
done
