import os
import subprocess
import sys
import textwrap

import pytest

import tpal


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keeps the tests, and the processes that they start, out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TPAL_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def beats():
    """Splits every loop on three threads, and checks that something was split."""
    threads, heartbeat = tpal.get_num_threads(), tpal.get_heartbeat()
    tpal.set_num_threads(3)
    tpal.set_heartbeat("every:2")
    before = tpal.stats()["promotions"]
    yield
    tpal.set_num_threads(threads)
    tpal.set_heartbeat(*heartbeat)
    assert tpal.stats()["promotions"] > before


@pytest.fixture
def run_script(tmp_path):
    """Runs a script in a new interpreter, and returns what it prints."""

    def run(source, *args, **env):
        script = tmp_path / "script.py"
        script.write_text(textwrap.dedent(source))
        done = subprocess.run(
            [sys.executable, script, *args],
            cwd=tmp_path,
            env={**os.environ, **env},
            capture_output=True,
            text=True,
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run
