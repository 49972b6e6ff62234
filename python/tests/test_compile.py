"""What `tpal.compile` takes, what it returns, and how it fails."""

import ctypes.util
import io
import pickle
import subprocess
import traceback

import numpy as np
import pytest

import tpal
from tpal import ir
from tpal.errors import CompileError, SerialLoopWarning

TWICE = """
func.func @twice(%x: i64) -> i64 {
  %y = arith.addi %x, %x : i64
  return %y : i64
}
"""

SUM = """
func.func @sum(%x: memref<?xi64>) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %n = memref.dim %x, %c0 : memref<?xi64>
  %sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%zero) -> i64 {
    %v = memref.load %x[%i] : memref<?xi64>
    %ok = arith.cmpi sge, %v, %zero : i64
    cf.assert %ok, "negative"
    scf.reduce(%v : i64) {
    ^bb0(%a: i64, %b: i64):
      %c = arith.addi %a, %b : i64
      scf.reduce.return %c : i64
    }
  }
  return %sum : i64
}
"""

COUNTER = """
memref.global "private" @count : memref<i64> = dense<0>
func.func @next() -> i64 {
  %one = arith.constant 1 : i64
  %count = memref.get_global @count : memref<i64>
  %old = memref.atomic_rmw addi %one, %count[] : (i64, memref<i64>) -> i64
  return %old : i64
}
"""


class Printable:
    def __str__(self):
        return TWICE


def test_every_kind_of_source(tmp_path):
    module = ir.Module.parse(TWICE)
    (text := tmp_path / "a.mlir").write_text(TWICE)
    (binary := tmp_path / "a").write_bytes(module.bytecode())
    sources = [TWICE, TWICE.encode(), module, module.bytecode(), Printable()]
    sources += [text, str(text), binary, str(binary), io.StringIO(TWICE)]
    sources += [" ".join(TWICE.split()) + " // from a.mlir"]
    assert [tpal.compile(each).twice(21) for each in sources] == [42] * len(sources)


def test_bad_sources_and_options():
    with pytest.raises(FileNotFoundError):
        tpal.compile("missing.mlir")
    with pytest.raises(TypeError, match=r"use tpal\.jit"):
        tpal.compile(lambda: 0)
    with pytest.raises(CompileError):
        tpal.compile(ir.Module.parse(TWICE).bytecode()[:40])
    with pytest.raises(ValueError, match="prppt must be"):
        tpal.compile(TWICE, prppt="nop")


def test_names():
    module = tpal.compile(
        "".join(TWICE.replace("@twice", name) for name in ('@"a.b"', "@asm", "@if"))
        + TWICE.replace("@twice", "private @hidden")
    )
    assert list(module) == ["a.b", "asm", "if"]
    assert module["a.b"](1) == module.asm(1) == module["if"](1) == 2
    assert "tpal.call.asm" in tpal.Module.asm(module)
    assert "asm" in dir(module)
    assert repr(module) == "<tpal.Module with a.b, asm, if>"
    assert repr(module.asm) == "<tpal.Function asm(i64) -> i64>"
    with pytest.raises(AttributeError, match="no public function 'hidden'; it has"):
        module.hidden()
    with pytest.raises(KeyError):
        module["hidden"]
    assert list(tpal.compile("")) == []


def test_wrong_count_of_arguments():
    twice = tpal.compile(TWICE).twice
    with pytest.raises(TypeError, match=r"twice\(\) takes 1 argument, not 2"):
        twice(1, 2)
    with pytest.raises(TypeError, match="no keyword"):
        twice(x=1)


@pytest.mark.parametrize(
    ("kind", "reason"),
    [
        ("vector<4xf32>", "no such type"),
        ("i128", "no such type"),
        ("memref<2xi4>", "no such type"),
        ("memref<2xf32, 1>", "host's memory"),
    ],
)
def test_an_uncallable_function_says_so_when_called(kind, reason):
    module = tpal.compile(TWICE + f"func.func @odd(%x: {kind}) {{ return }}")
    assert module.twice(2) == 4
    with pytest.raises(TypeError, match=f"cannot be called.*argument 1.*{reason}"):
        module.odd(0)


def test_errors_have_their_location(tmp_path):
    (path := tmp_path / "bad.mlir").write_text(TWICE.replace("%x, %x", "%x, %z"))
    with pytest.raises(CompileError, match=r"arith\.addi %x, %z") as caught:
        tpal.compile(path)
    [error] = pickle.loads(pickle.dumps(caught.value)).diagnostics
    assert (error.filename, error.line, error.column) == (str(path), 3, 23)


def test_a_fatal_error_of_llvm_is_an_exception():
    source = """
    func.func @f() -> i32 {
      %x = llvm.call_intrinsic "llvm.nvvm.read.ptx.sreg.tid.x"() : () -> i32
      return %x : i32
    }"""
    with pytest.raises(CompileError, match="Cannot select"):
        tpal.compile(source)
    assert tpal.compile(TWICE, cache=False).twice(4) == 8


def test_a_serial_loop_warns_also_from_the_cache():
    source = SUM.replace("arith.addi %a, %b", "arith.select %ok, %a, %b")
    for _ in range(2):
        with pytest.warns(SerialLoopWarning, match="stays serial") as caught:
            module = tpal.compile(source)
        assert [(each.filename, each.lineno) for each in caught] == [("<string>", 7)]
    assert module.report().startswith("<string>:7:10: loop stays serial")


@pytest.mark.parametrize("prppt", ["poll", "rollforward"])
def test_a_failed_assertion_raises(beats, prppt):
    total = tpal.compile(SUM, prppt=prppt, max_strip=4).sum
    x = np.arange(20_000)
    x[-2] = -1
    with pytest.raises(AssertionError, match=r"^negative$") as caught:
        total(x)
    assert traceback.extract_tb(caught.tb)[-1][:3] == ("<string>", 10, "sum")
    assert total(x[:-2]) == x[:-2].sum()


def test_serial_and_the_form_of_point():
    assert "tpal_beat" in tpal.compile(SUM).llvm()
    assert "tpal_fork" not in tpal.compile(SUM, serial=True).llvm()


def test_shared_libraries():
    source = """
    func.func private @compressBound(i64) -> i64
    func.func private @nowhere()
    func.func @bound(%n: i64) -> i64 {
      %b = call @compressBound(%n) : (i64) -> i64
      return %b : i64
    }"""
    zlib = ctypes.util.find_library("z")
    bound = tpal.compile(source, shared_libs=[zlib]).bound
    assert bound(1000) == ctypes.CDLL(zlib).compressBound(1000)
    with pytest.raises(OSError, match=r"cannot load a shared library: .*libnone"):
        tpal.compile(source, shared_libs="libnone.so")
    missing = source + "func.func @f() { call @nowhere() : () -> ()\n return }"
    with pytest.raises(CompileError, match=r":3:5: error: undefined symbol 'nowhere'"):
        tpal.compile(missing, shared_libs=[zlib])


def test_a_library_in_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "nine.c").write_text("long nine(void) { return 9; }")
    subprocess.run(["cc", "-shared", "nine.c", "-o", "libnine.so"], check=True)
    source = """func.func private @nine() -> i64
    func.func @f() -> i64 { %x = call @nine() : () -> i64 return %x : i64 }"""
    assert tpal.compile(source, shared_libs=["libnine.so"]).f() == 9


def test_runner_utilities_resolve(capfd):
    tpal.compile("func.func @f(%x: i32) { vector.print %x : i32\n return }").f(7)
    assert capfd.readouterr().out == "7\n"


def test_constructors_and_destructors_run(capfd):
    def says(name, number):
        return f"""llvm.func @{name}() {{
          %n = arith.constant {number} : i32
          vector.print %n : i32
          llvm.return
        }}"""

    source = says("a", 1) + says("b", 2) + says("c", 3)
    module = tpal.compile(
        source
        + """
        llvm.mlir.global_ctors ctors = [@b, @a], priorities = [300 : i32, 20 : i32],
          data = [#llvm.zero, #llvm.zero]
        llvm.mlir.global_dtors dtors = [@c], priorities = [0 : i32],
          data = [#llvm.zero]"""
    )
    del module
    ctypes.CDLL(None).fflush(None)
    assert capfd.readouterr().out == "1\n2\n3\n"


def test_each_module_and_pickle_has_its_own_globals():
    first, second = tpal.compile(COUNTER), tpal.compile(COUNTER)
    assert [first.next(), first.next(), second.next()] == [0, 1, 0]
    module, function = pickle.loads(pickle.dumps((first, first.next)))
    assert [module.next(), function(), first.next()] == [0, 1, 2]
