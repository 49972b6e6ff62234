#!/bin/sh
# Fetches the version of ParlayLib that the manual's figures were measured against.
# Takes the folder to put it in; by default, where the harness looks.
set -eu
folder=${1:-$(dirname "$0")/../build/parlaylib}
git init --quiet "$folder"
git -C "$folder" fetch --quiet --depth=1 https://github.com/cmuparlay/parlaylib \
  51017699dcc421f80479cdb238d3092233ad0d26
git -C "$folder" checkout --quiet FETCH_HEAD
