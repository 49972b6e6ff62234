"""The core of tpal.ir, and what it does when it is misused."""

import copy
import gc
import inspect
import pickle
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tpal import ir
from tpal.ir import arith, func, memref, scf

DOUBLE = """\
module {
  func.func @double(%arg0: i64) -> i64 {
    %0 = arith.addi %arg0, %arg0 : i64
    return %0 : i64
  }
}
"""


@pytest.fixture
def module():
    """A module, with the insertion point in the body of a function."""
    with ir.Module() as module, func.define("f"):
        yield module


def verify(module):
    func.return_()
    module.verify()


def build_double():
    with ir.Module() as module:
        with ir.region(ir.i64) as body:
            (x,) = body.arguments
            ir.create("func.return", ir.create("arith.addi", [x, x]).results)
        type = ir.function_type([ir.i64], [ir.i64])
        attributes = {"sym_name": "double", "function_type": type}
        ir.create("func.func", attributes=attributes, regions=[body])
    return module


def test_generic_builder():
    assert str(build_double()) == DOUBLE


def test_round_trips(tmp_path):
    module = build_double()
    path = tmp_path / "double.mlirbc"
    path.write_bytes(module.bytecode())
    located = module.text(locations=True)
    assert __file__ in located
    for source in (located, located.encode(), module.bytecode(), path):
        assert ir.Module.parse(source).text(locations=True) == located
    assert str(pickle.loads(pickle.dumps(module))) == DOUBLE


def test_types():
    type = ir.memref_type([None, 4], ir.f32, [None, 1], offset=None)
    assert type == ir.Type("memref<?x4xf32, strided<[?, 1], offset: ?>>")
    assert (type.shape, type.strides, type.offset) == ((None, 4), (None, 1), None)
    assert type.element_type.width == 32
    assert ir.function_type([type], []).inputs == (type,)
    assert {type: 1}[copy.deepcopy(type)] == 1
    assert type != str(type)
    with pytest.raises(TypeError, match="i64 is not a shaped type"):
        _ = ir.i64.shape


@pytest.mark.parametrize(
    "value", [True, -5, 2**63 - 1, 0.1, float("-inf"), 'é"\\\n\0', ir.f32]
)
def test_attributes_keep_their_value(value):
    assert ir.attribute(value).value == value


def test_compound_attributes():
    text = str(ir.attribute({"a b": [1, "x"], "c": ir.symbol("d e")}))
    assert text == '{"a b" = [1, "x"], c = @"d e"}'


@pytest.mark.parametrize(
    "make",
    [
        lambda: ir.Type("memref<"),
        lambda: ir.Type("i32 i32"),
        lambda: ir.Type(""),
        lambda: ir.Type("tuple<" * 10**5 + ">" * 10**5),
        lambda: ir.memref_type([-1], ir.f32),
        lambda: ir.memref_type([2], ir.f32, strides=[1, 1]),
        lambda: ir.complex_type(ir.index),
        lambda: ir.attribute(300, ir.i8),
        lambda: ir.attribute(2**70),
        lambda: ir.Attribute("#tpal.descriptor<>"),
        lambda: ir.Attribute("affine_map<(i) -> (" + "-" * 10**6 + "i)>"),
        lambda: ir.Module.parse(b"\xff\xff"),
        lambda: ir.Module.parse(build_double().bytecode()[:-9]),
        lambda: ir.Module.parse("module {" * 300 + "}" * 300),
        lambda: ir.Module.parse("module {" * 10**5),
    ],
)
def test_ill_formed_input(make):
    with pytest.raises(ir.Error):
        make()


@pytest.mark.parametrize("cls", [ir.Value, ir.Block, ir.Operation, ir.Type])
def test_no_uninitialised_objects(cls):
    with pytest.raises(TypeError):
        cls.__new__(cls)


def test_handles_do_not_pickle():
    with pytest.raises(TypeError, match="only a whole module"):
        pickle.dumps(ir.Module().body, protocol=0)


def test_parse_error_has_a_position():
    with pytest.raises(ir.Error) as caught:
        ir.Module.parse("func.func @f() {\n  return %x : i32\n}")
    (found,) = caught.value.diagnostics
    assert found[1:] == ("use of undeclared SSA value name", "<string>", 2, 10)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_verifier_names_the_python_line(module):
    line = inspect.currentframe().f_lineno + 1
    arith.addf(arith.constant(1), arith.constant(2), result=ir.i64)
    with pytest.raises(ir.Error, match=f"test_ir.py:{line}:1: error: 'arith.addf'"):
        verify(module)
    assert '"arith.addf"(' in str(module)
    for use in (module.bytecode, lambda: module.run("cse")):
        with pytest.raises(ir.Error, match="must be floating-point"):
            use()


def test_explicit_location(module):
    with ir.location("kernel.py", 3, 5, 3, 9):
        arith.constant(1)
    func.return_()
    assert '"kernel.py":3:5 to :9' in module.text(locations=True)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda x: ir.create("nope.op"), "no dialect 'nope'"),
        (lambda x: ir.create("arith.nope"), "no operation 'arith.nope'"),
        (lambda x: ir.create("arith.addi", [x]), "expected 2 operands"),
        (lambda x: memref.load(x), "must be memref"),
        (lambda x: memref.extract_strided_metadata(x), "must be strided memref"),
        (lambda x: ir.create("arith.constant"), "requires attribute 'value'"),
        (lambda x: arith.extsi(x), "cannot infer"),
        (lambda x: arith.addi(x, x, overflowFlags=1), "'overflowFlags' failed"),
        (lambda x: ir.create("memref.alloc", [x], [x.type]), "size mismatch"),
    ],
)
def test_refused_operations_leave_no_trace(module, make, message):
    x = arith.constant(1)
    with pytest.raises(ir.Error, match=message):
        make(x)
    verify(module)


def test_wrong_python_objects(module):
    x = arith.constant(1)
    with pytest.raises(TypeError, match=r"expected an ir\.Value, not None"):
        arith.addi(x, None)
    with pytest.raises(TypeError, match="no attribute 'fastmth'"):
        arith.addf(x, x, fastmth="fast")
    with pytest.raises(AttributeError, match="no operation 'add'"):
        arith.add(x, x)


def test_nowhere_to_insert():
    with pytest.raises(ir.Error, match=r"with ir\.Module"):
        arith.constant(1)


def test_value_of_another_module(module):
    x = arith.constant(1)
    with ir.Module(), pytest.raises(ir.Error, match="another module"):
        arith.addi(x, x)


@pytest.mark.parametrize("scope", [ir.region, lambda: scf.for_(0, 1)])
def test_value_out_of_scope(module, scope):
    with scope():
        x = arith.constant(1)
    arith.addi(x, x)
    with pytest.raises(ir.Error, match=r"(?s)out of scope.*defined here"):
        verify(module)


def test_erase(module):
    first = ir.create("arith.constant", attributes={"value": 1})
    user = ir.create("arith.addi", [first.result, first.result])
    first.erase()
    with pytest.raises(ir.Error, match="out of scope"):
        verify(module)
    user.erase()
    assert "arith" not in str(ir.Module.parse(module.bytecode()))
    assert user.operands == (first.result, first.result)


def test_insertion_points():
    module = ir.Module.parse(DOUBLE)
    (function,) = module.body.operations
    body = function.regions[0][0]
    with ir.inside(body, at_start=True):
        arith.constant(1)
        arith.constant(2)
    with ir.before(body.operations[-1]):
        arith.constant(3)
    function.set_attribute("sym_name", ir.attribute("renamed"))
    function.set_attribute("llvm.emit_c_interface", ir.UNIT)
    values = [op.attributes.get("value") for op in body.operations]
    assert [value and value.value for value in values] == [1, 2, None, 3, None]
    assert "@renamed(%arg0: i64) -> i64 attributes {llvm.emit_c" in str(module)


def test_blocks_form_a_tree(module):
    with ir.region() as block, pytest.raises(ir.Error, match="inside itself"):
        ir.create("scf.execute_region", regions=[block])
    with pytest.raises(ir.Error, match="given twice"):
        ir.create("scf.execute_region", regions=[[block, block]])
    ir.create("scf.execute_region", regions=[block])
    with pytest.raises(ir.Error, match="already in an operation"):
        ir.create("scf.execute_region", regions=[block])


def test_nesting_is_bounded(module):
    block = []
    with pytest.raises(ir.Error, match="nest more than 256"):
        for _ in range(300):
            with ir.region() as outer:
                ir.create("scf.execute_region", regions=[block])
            block = outer


def test_handles_outlive_their_module_and_its_pipelines():
    module = build_double()
    (function,) = module.body.operations
    assert "llvm.func" in str(module.run("builtin.module(tpal-pipeline)"))
    assert str(module) == DOUBLE
    del module
    gc.collect()
    assert function.regions[0][0].arguments[0].type == ir.i64


def test_pipeline_errors():
    with pytest.raises(ir.Error, match="'nope' does not refer to a registered pass"):
        build_double().run("cse,nope")
    with pytest.raises(ir.Error, match="no such option"):
        build_double().run("canonicalize{nope=1}")


def test_threads_have_their_own_insertion_points():
    texts = []

    def build():
        texts.extend(str(build_double().run("cse")) for _ in range(50))

    threads = [threading.Thread(target=build) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert texts == [DOUBLE] * 200


def test_random_calls_never_crash():
    command = [sys.executable, Path(__file__).with_name("fuzz_ir.py"), "1", "60"]
    succeeded, tried = map(int, subprocess.check_output(command).split())
    assert tried / 10 < succeeded < tried
