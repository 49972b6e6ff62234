"""Damaged sources, the limits on nesting and size, and steps that never advance."""

import codecs
import contextlib
import os
import runpy
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tpal
from tpal import ir
from tpal.errors import CompileError, UnsupportedError

SMALL = """// é
func.func @f(%x: i64) -> i64 {
  %y = arith.addi %x, %x : i64
  return %y : i64
}"""


def in_function(body, arguments=""):
    return f"func.func @f({arguments}) {{\n{body}\nreturn\n}}"


def with_attribute(value, aliases=()):
    return "\n".join(
        [*aliases, f"func.func @f() attributes {{a = {value}}} {{return}}"]
    )


def chain(sigil, first, link, count):
    """Returns aliases of which each is made of the one before."""
    links = [first] + [link.replace("@", f"{sigil}a{i}") for i in range(count)]
    return [f"{sigil}a{i} = {value}" for i, value in enumerate(links)]


def nest(opening, count):
    lines = [opening.replace("#", str(i)) for i in range(count)]
    body = "\n".join([*lines, "memref.store %n, %m[] : memref<index>", "}" * count])
    return in_function(body, "%n: index, %c: i1, %m: memref<index>")


def affine(expression):
    body = f"""%i = affine.apply affine_map<(d) -> ({expression})>(%n)
               memref.store %i, %m[] : memref<index>"""
    return in_function(body, "%n: index, %m: memref<index>")


def takes(kind):
    return in_function("", f"%x: {kind}")


def located(count):
    aliases = chain("#", "loc(unknown)", 'loc(callsite(@ at "f":1:1))', count)
    return "\n".join([*aliases, f"func.func @f() {{return}} loc(#a{count})"])


#: What makes a program of a given size, the largest size, and the refusal.
LIMITS = {
    "attributes": (lambda n: with_attribute("[" * n + "]" * n), 1020, "nest.* 1024"),
    "types": (lambda n: with_attribute("tuple<" * n + ">" * n), 1020, "nest.* 1024"),
    "aliases": (
        lambda n: with_attribute(f"#a{n}", chain("#", "0", "[@]", n)),
        1020,
        "aliases nest more than 1024",
    ),
    "doubling": (
        lambda n: with_attribute(f"!a{n}", chain("!", "i1", "tuple<@, @>", n)),
        15,
        "expands to more than 65536",
    ),
    "locations": (located, 505, "aliases nest more than 1024"),
    "sums": (lambda n: affine("d" + " + d" * n), 1024, "more than 1024 operators"),
    "signs": (lambda n: affine("- " * n + "d"), 1024, "more than 1024 operators"),
    "regions": (lambda n: nest("scf.if %c {", n), 255, "regions nest more than 256"),
    "loops": (
        lambda n: nest("affine.for %i# = 0 to %n {", n),
        64,
        "loops and forks nest more than 64",
    ),
    "rank": (lambda n: takes(f"memref<{'1x' * n}f32>"), 64, "than 64 dimensions"),
    "vector": (lambda n: takes(f"memref<vector<{n}xi8>>"), 16384, "16384 elements"),
    "integer": (lambda n: takes(f"memref<i{n}>"), 4096, "more than 4096 bits"),
    "elements": (lambda n: takes(f"memref<{2**57}x{n}xi1>"), 63, "an index can count"),
}


@pytest.mark.parametrize("name", LIMITS)
def test_limits(name):
    make, largest, refusal = LIMITS[name]
    with ThreadPoolExecutor(1) as thread:
        module = thread.submit(ir.Module.parse, make(largest)).result()
        assert list(thread.submit(tpal.compile, module).result()) == ["f"]
    for size in (largest + 10, 20_000):
        with pytest.raises(CompileError, match=r"<string>:\d+:\d+: error: ") as error:
            tpal.compile(make(size))
        # Far past one limit, another may come first.
        assert error.match(refusal if size == largest + 10 else "more")


def test_a_global_has_a_limit():
    with pytest.raises(CompileError, match=r":1:1: error: .* more than 1 GiB"):
        tpal.compile(f"memref.global @g : memref<{2**40}xf32> = dense<1.0>")


def test_bytecode_has_the_limits_too():
    module = ir.Module.parse(with_attribute("0"))
    function = module.body.operations[0]
    function.set_attribute("a", ir.Attribute("[" * 1024 + "]" * 1024))
    with pytest.raises(CompileError, match="nest more than 1024"):
        tpal.compile(module.bytecode())


def test_what_only_looks_like_nesting():
    text = "(" * 2000
    comparisons = ", ".join(["affine_set<(d) : (d <= 1, d - 1 >= 0)>"] * 2000)
    source = with_attribute(f'[{comparisons}, "\\"{text}"]', [f"// {text}"])
    assert list(tpal.compile(source)) == ["f"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_byte_order_marks_and_crlf(encoding):
    source = ("\ufeff" + SMALL.replace("\n", "\r\n")).encode(encoding)
    assert tpal.compile(source).f(21) == 42
    assert str(ir.Module.parse(source)) == str(ir.Module.parse(SMALL))


@pytest.mark.parametrize(
    ("source", "refusal"),
    [
        (SMALL.encode() + bytes(8), r":5:2: error: .* null byte"),
        (SMALL.encode("utf-16-le"), "neither UTF-8 text nor MLIR bytecode"),
        (codecs.BOM_UTF16_LE + b"odd", "starts as UTF-16"),
        (b"\xff\xd8\xff\xe0", "neither UTF-8 text nor MLIR bytecode: .* byte 0xFF"),
    ],
)
def test_binary_files(source, refusal):
    with pytest.raises(CompileError, match=refusal):
        tpal.compile(source)
    with pytest.raises(ir.Error, match=refusal):
        ir.Module.parse(source)


@pytest.mark.parametrize("read", [tpal.compile, ir.Module.parse])
def test_an_op_that_crashes_its_verifier(read):
    source = """func.func @f(%n: index) {
      scf.parallel (%i) = (%n) to (%n) step (%n) init (%n) -> index {
        scf.reduce(%i : index) { scf.reduce.return %i : index }
      }
      return
    }"""
    with pytest.raises((CompileError, ir.Error), match=r":3:9: .* two block arguments"):
        read(source)


def test_every_prefix_is_refused():
    text = SMALL[SMALL.index("func") :]
    for whole in (text, ir.Module.parse(text).bytecode()):
        for length in range(1, len(whole)):
            with pytest.raises(ir.Error, match=r"error: ."):
                ir.Module.parse(whole[:length])


def test_flipped_bytes_give_an_error_or_a_valid_module():
    whole = ir.Module.parse(SMALL).bytecode()
    survivors = 0
    for index, byte in enumerate(whole):
        damaged = whole[:index] + bytes([byte ^ 1 << index % 8]) + whole[index + 1 :]
        with contextlib.suppress(ir.Error):
            ir.Module.parse(damaged).verify()
            survivors += 1
    # Bytecode has no checksum, so another name or line number passes.
    assert 0 < survivors < len(whole) / 2


def test_the_process_that_reads_bytecode_never_returns_to_the_program(tmp_path):
    """A zero starts a number of eight bytes: as a count, it exhausts the memory."""
    whole, caller = ir.Module.parse(SMALL).bytecode(), os.getpid()
    for index in range(len(whole)):
        try:
            with contextlib.suppress(ir.Error):
                ir.Module.parse(whole[:index] + b"\0" + whole[index + 1 :])
        finally:
            if os.getpid() != caller:
                (tmp_path / f"returned at byte {index}").touch()
                os._exit(0)
    assert list(tmp_path.iterdir()) == []


LOOPS = {
    "for": "scf.for %i = %a to %b step %s { BODY }",
    "parallel": "scf.parallel (%i) = (%a) to (%b) step (%s) { BODY }",
    "forall": "scf.forall (%i) = (%a) to (%b) step (%s) { BODY }",
    "nested": "scf.forall (%j) in (1) { scf.for %i = %a to %b step %s { BODY } }",
    "folded": """%z = arith.subi %a, %a : index
                 scf.parallel (%i) = (%a) to (%b) step (%z) { BODY }""",
}


def test_steps_that_are_known_at_run_time():
    body = "memref.store %i, %m[%i] : memref<?xindex>"
    arguments = "%a: index, %b: index, %s: index, %m: memref<?xindex>"
    module = tpal.compile(
        "\n".join(
            in_function(loop.replace("BODY", body), arguments).replace("@f", f"@{name}")
            for name, loop in LOOPS.items()
        )
    )
    for name in LOOPS:
        out = np.zeros(6, np.int64)
        for bounds in [(0, 6, 0), (0, 6, -1), (5, 0, -1)][
            : 2 if name == "folded" else 3
        ]:
            with pytest.raises(AssertionError, match="step of a loop must be positive"):
                module[name](*bounds, out)
        module[name](3, 3, 0, out)
        assert not out.any()
        if name != "folded":
            module[name](1, 6, 2, out)
            assert out.tolist() == [0, 1, 0, 3, 0, 5]


def test_a_zero_step_in_a_kernel():
    @tpal.jit
    def count(step):
        total = 0
        for _ in tpal.prange(0, 10, step):
            total += 1
        return total

    with pytest.raises(ValueError, match="must not be zero"):
        count(0)
    assert (count(3), count(-1)) == (4, 0)


def write_sum(count):
    return "def f(x):\n return x" + " + 1" * count


def write_branches(count):
    tests = "".join(f" if x == {-i}: return 0\n" for i in range(1, count))
    return f"def f(x):\n{tests} return {count}"


def write_calls(count):
    calls = "".join(f"def g{i + 1}(x): return g{i}(x) + 1\n" for i in range(count))
    return f"def g0(x): return x\n{calls}f = g{count}"


@pytest.mark.parametrize(
    ("write", "largest", "too_large"),
    [(write_sum, 900, None), (write_branches, 200, 300), (write_calls, 100, 3000)],
)
def test_limits_of_kernels(tmp_path, write, largest, too_large):
    def call(count):
        path = tmp_path / f"kernel é {count}.py"
        path.write_text(write(count), "utf-8-sig", newline="\r\n")
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(tpal.jit(runpy.run_path(str(path))["f"]), 0).result()

    assert call(largest) == largest
    if too_large:
        with pytest.raises(UnsupportedError, match=r"nested too deeply.*\n.*kernel é"):
            call(too_large)


@pytest.mark.parametrize(
    ("blank", "encoding"),
    [
        ("\xa0", "utf-8"),
        ("\xa0", "latin-1"),
        ("\u3000\u200b", "utf-16"),
        (" \ufeff", "utf-8"),
    ],
)
def test_blanks_as_they_are_pasted(blank, encoding):
    text = 'func.func @f(%ok: i1) { cf.assert %ok, "a\xa0b" return }'
    f = tpal.compile(text.replace(" ", blank).encode(encoding)).f
    # A string keeps its own.
    with pytest.raises(AssertionError, match=r"a[^ ]b"):
        f(False)


@pytest.mark.parametrize(
    ("text", "refusal"),
    [
        ("func.\u200bfunc @f() { return }", r"1:6: .* invisible character \(U\+200B\)"),
        ("func.func @\u201cf\u201d() { return }", r"character '\u201c' \(U\+201C\)"),
    ],
)
def test_other_characters_are_named(text, refusal):
    with pytest.raises(CompileError, match=refusal):
        tpal.compile(text)
