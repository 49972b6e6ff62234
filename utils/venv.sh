#!/bin/sh
# Makes .venv, with the packages that pyproject.toml lists and an editable tpal.
set -eu
cd "$(dirname "$0")/.."

[ -x .venv/bin/pip ] || python3 -m venv .venv

wanted=$(.venv/bin/python - <<'END'
import tomllib
with open("pyproject.toml", "rb") as file:
    config = tomllib.load(file)
print(*config["project"]["dependencies"], *config["dependency-groups"]["dev"], sep="\n")
END
)
installed=.venv/requirements.txt
if [ "$wanted" != "$(cat $installed 2>/dev/null)" ]; then
  echo "Installing Python packages in .venv"
  echo "$wanted" >$installed.new
  .venv/bin/pip install --quiet --disable-pip-version-check -r $installed.new
  mv $installed.new $installed
fi

site=$(.venv/bin/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
ln -sf "$PWD/utils/tpal_editable.py" "$site"
# The directory is for type checkers and editors, which run no import hooks.
printf '%s\n' "$PWD/python" "import tpal_editable" >"$site/tpal.pth"

# As pip would, so that imports are quick even under PYTHONDONTWRITEBYTECODE.
.venv/bin/python -m compileall -q python/tpal
