"""The disk cache."""

import os
import subprocess
import sys

import pytest

import tpal

SCRIPT = """
import sys, tpal
SCALE = int(sys.argv[1])

class Negative(Exception):
    pass

def helper(x):
    if x < 0:
        raise Negative("no")
    return x * SCALE

@tpal.jit
def f(x):
    return helper(x) + 1

try:
    f(-1)
except Negative:
    print(f(10), "compiled" if "tpal._compiler" in sys.modules else "cached")
"""


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TPAL_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def constant(value, **options):
    source = f"""func.func @f() -> i64 {{
      %c = arith.constant {value} : i64
      return %c : i64
    }}"""
    return tpal.compile(source, **options).f()


def test_the_key_covers_globals_and_callees(run_script):
    assert run_script(SCRIPT, "2") == "21 compiled\n"
    assert run_script(SCRIPT, "3") == "31 compiled\n"
    assert run_script(SCRIPT + "# An edit elsewhere.", "2") == "21 cached\n"
    assert run_script(SCRIPT.replace("x * SCALE", "x + SCALE"), "2") == "13 compiled\n"


def test_closures_and_options_have_entries_of_their_own(cache):
    def make(k, **options):
        return tpal.jit(lambda x: x[k], **options)

    x = bytes([5, 6, 7])
    assert [make(k)(x) for k in (0, 1, 0, 1)] == [5, 6, 5, 6]
    assert make(2)(x) == 7
    with pytest.raises(IndexError):
        make(2)(x[:2])


def test_a_damaged_entry_is_a_miss(cache):
    assert constant(1) == 1
    [entry] = cache.glob("*.tpal")
    good = entry.read_bytes()
    assert constant(2) == 2
    [other] = set(cache.glob("*.tpal")) - {entry}
    flipped = good[:-40] + bytes([good[-40] ^ 1]) + good[-39:]
    for bad in (b"", good[: len(good) // 2], flipped, other.read_bytes()):
        entry.write_bytes(bad)
        assert constant(1) == 1
        assert entry.read_bytes() != bad


def test_an_unusable_directory_is_a_miss(cache):
    cache.write_text("a file")
    assert constant(1) == 1


def test_it_can_be_turned_off(cache, monkeypatch):
    assert constant(1, cache=False) == 1
    monkeypatch.setenv("TPAL_CACHE_SIZE_MB", "0")
    assert constant(1) == 1
    assert not cache.exists()
    monkeypatch.setenv("TPAL_CACHE_SIZE_MB", "lots")
    with pytest.warns(RuntimeWarning, match="TPAL_CACHE_SIZE_MB=lots"):
        assert constant(1) == 1


def test_the_default_place(tmp_path, monkeypatch):
    monkeypatch.delenv("TPAL_CACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    constant(1)
    assert len(list((tmp_path / "tpal").glob("*.tpal"))) == 1


def test_the_entry_used_longest_ago_is_evicted(cache, monkeypatch):
    entries = []
    for value in (1, 2):
        constant(value)
        entries += set(cache.glob("*.tpal")) - set(entries)
        os.utime(entries[-1], (value, value))
    (foreign := cache / "notes.txt").write_bytes(bytes(100_000))
    os.utime(foreign, (0, 0))
    size = 2.5 * -(-entries[0].stat().st_size // 4096) * 4096 / 2**20
    monkeypatch.setenv("TPAL_CACHE_SIZE_MB", str(size))
    constant(1)
    constant(3)
    assert [each.exists() for each in (*entries, foreign)] == [True, False, True]


def test_concurrent_processes(tmp_path, cache):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, script, "2"]
    children = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(4)]
    assert [child.communicate()[0].split()[0] for child in children] == [b"21"] * 4
    assert subprocess.check_output(command) == b"21 cached\n"
    assert not [*cache.glob("*.tpal.*")]


def test_storing_does_not_list_the_directory(cache, monkeypatch):
    constant(1)
    with monkeypatch.context() as patch:
        patch.delattr(os, "scandir")
        constant(2)
    used = int((cache / f"usage.{os.geteuid()}").read_text().split()[1])
    assert used >= sum(each.stat().st_size for each in cache.glob("*.tpal")) > 0
    assert len([*cache.glob("*.tpal")]) == 2


def test_the_key_covers_members_of_enums(run_script):
    script = """
        import enum, sys, tpal
        Mode = enum.StrEnum("Mode", ["up", "down"])
        print(tpal.jit(lambda m: 1 if m == "up" else -1)(Mode[sys.argv[1]]))
    """
    assert [run_script(script, name) for name in ("up", "down")] == ["1\n", "-1\n"]
