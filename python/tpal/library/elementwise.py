"""Whole-array operations, as `linalg.generic`.

Each fills a new array, as it does in NumPy. `--tpal-fuse-temporaries` removes those.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from tpal._lowered import Formatted
from tpal.frontend.emit import casts, control, values
from tpal.frontend.emit.builder import Ssa, listed, typed
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.library import memory
from tpal.library.coercion import WORD
from tpal.library.memory import get_shape, get_type
from tpal.types import Array, DType, Type


def get_rank(type: Type) -> int:
    return type.ndim if isinstance(type, Array) else 0


def type_of_result(dtype: DType, operands: Iterable[Type]) -> Array:
    """The order is Fortran's if the operands have that, as with NumPy's `order="K"`."""
    arrays = [each for each in operands if isinstance(each, Array)]
    ndim = max((each.ndim for each in arrays), default=0)
    orders = {each.is_column_major for each in arrays if each.ndim > 1}
    return Array(dtype, ndim, "F" if orders == {True} else "C")


def check_shapes(
    emitter: Emitter,
    holds: Ssa,
    message: str,
    *shapes: Sequence[Ssa],
    cls: type[Exception] = ValueError,
) -> None:
    """`message` has a `{}` for each of `shapes`."""
    shown = Formatted(message, tuple((WORD,) * len(shape) for shape in shapes))
    emitter.check(holds, cls, shown, words=[size for shape in shapes for size in shape])


def _fits(emitter: Emitter, size: Ssa, whole: Ssa) -> Ssa:
    if size in whole.covers or emitter.find(f"{size} fits {whole}"):
        return emitter.boolean(True)
    return emitter.either(
        emitter.compare("eq", size, whole), emitter.compare("eq", size, 1)
    )


def broadcast_shapes(
    emitter: Emitter, shapes: Iterable[Sequence[Ssa]], cls: type[Exception] = ValueError
) -> list[Ssa]:
    result: list[Ssa] = []
    for shape in shapes:
        before = result
        shorter, result = ([*x] for x in sorted((before, shape), key=len))
        conditions = []
        for axis, a in enumerate(shorter, len(result) - len(shorter)):
            b = result[axis]
            if _fits(emitter, b, a).constant:
                result[axis] = a
            elif not _fits(emitter, a, b).constant:
                conditions.append(
                    emitter.either(_fits(emitter, a, b), emitter.compare("eq", b, 1))
                )
                result[axis] = size = emitter.select(emitter.compare("eq", b, 1), a, b)
                if size not in (a, b):
                    size.covers = a.covers | b.covers | {a, b}
        message = "operands could not be broadcast together with shapes {} {}"
        check_shapes(
            emitter, emitter.both(*conditions), message, before, shape, cls=cls
        )
    return result


def fit_to(emitter: Emitter, array: Value, shape: Sequence[Ssa]) -> Value:
    """Checks that `array` can be assigned to one of `shape`. Drops its extra axes."""
    own, type = get_shape(emitter, array), get_type(array)
    extra = max(len(own) - len(shape), 0)
    padded = [emitter.integer(1)] * extra + [*shape]
    pairs = [*zip(own[::-1], padded[::-1], strict=False)]
    holds = emitter.both(*(_fits(emitter, *pair) for pair in pairs))
    check_shapes(
        emitter,
        holds,
        "could not broadcast input array from shape {} into shape {}",
        own,
        shape,
    )
    emitter.region.known |= {f"{size} fits {whole}": holds for size, whole in pairs}
    if not extra:
        return array
    parts = [*[memory.Part(0)] * extra, *(memory.Part(0, size) for size in own[extra:])]
    return memory.take(emitter, array, parts, Array(type.dtype, len(shape), "A"))


def write_generic(
    emitter: Emitter,
    inputs: Sequence[Value],
    output: Value,
    compute: Callable[..., Ssa],
    reduced: Sequence[int] = (),
) -> None:
    """`compute` takes an element of each input, and then the output's own.

    The inputs have one shape. The output has it too, but for the `reduced` axes.
    """
    is_written = emitter.write_unless_risky(
        lambda: _write_as_one_op(emitter, inputs, output, compute, reduced)
    )
    if not is_written:
        _write_as_loops(emitter, inputs, output, compute, reduced)


def _write_as_loops(
    emitter: Emitter,
    inputs: Sequence[Value],
    output: Value,
    compute: Callable[..., Ssa],
    reduced: Sequence[int],
) -> None:
    def visit(position: list[Ssa]) -> None:
        kept = [x for axis, x in enumerate(position) if axis not in reduced]
        elements = (memory.load(emitter, each, position) for each in inputs)
        outer, emitter.positions = emitter.positions, position
        result = compute(*elements, memory.load(emitter, output, kept))
        emitter.positions = outer
        memory.store(emitter, output, kept, result)

    visit_in_order(emitter, get_shape(emitter, inputs[0] if reduced else output), visit)


def visit_in_order(
    emitter: Emitter, shape: Sequence[Ssa], visit: Callable[[list[Ssa]], None]
) -> None:
    if not shape:
        return visit([])

    def visit_rest(first: Ssa) -> None:
        visit_in_order(emitter, shape[1:], lambda rest: visit([first, *rest]))

    if emitter.catcher:
        return control.count(emitter, shape[0], visit_rest)
    start, stop = emitter.index(0), emitter.index(shape[0])
    loop, counter = control.Loop(emitter, visit, []), emitter.fresh("index")
    visit_rest(emitter.index(counter, "i64"))
    loop.finish_counted(counter, start, stop)


def _write_as_one_op(
    emitter: Emitter,
    inputs: Sequence[Value],
    output: Value,
    compute: Callable[..., Ssa],
    reduced: Sequence[int],
) -> None:
    lead = get_type(inputs[0] if reduced else output)
    loops = [f"d{x}" for x in range(lead.ndim)]
    axes = loops[::-1] if lead.is_column_major else loops
    kept = [name for axis, name in enumerate(axes) if axis not in reduced]
    maps = [
        f"affine_map<({listed(loops)}) -> ({listed(x)})>"
        for x in (*[axes] * len(inputs), kept)
    ]
    kinds = ['"parallel"' if name in kept else '"reduction"' for name in loops]
    types = [get_type(each) for each in (*inputs, output)]
    stored = [emitter.fresh(casts.stored_type(each.dtype)) for each in types]

    def build() -> list[Ssa]:
        pairs = zip(types, stored, strict=True)
        elements = (
            Value(type.element, (casts.from_stored(emitter, x, type.dtype),))
            for type, x in pairs
        )
        return [casts.to_stored(emitter, compute(*elements))]

    attributes = f"indexing_maps = [{listed(maps)}], iterator_types = [{listed(kinds)}]"
    ins = f"ins({typed([each.ssa for each in inputs])}) " if inputs else ""
    outer, emitter.positions = emitter.positions, None
    body = emitter.nest(build, "linalg.yield", stored)
    emitter.positions = outer
    outs = f"outs({typed([output.ssa])})"
    emitter.write(f"linalg.generic {{{attributes}}} {ins}{outs} {body}")


def get_position(emitter: Emitter, type: Array, axis: int) -> Ssa:
    """In what computes an element of an array of `type`, returns its index."""
    if emitter.positions:
        return emitter.positions[axis]
    loop = type.ndim - 1 - axis if type.is_column_major else axis
    [position] = emitter.write(f"linalg.index {loop} : index", ["index"], is_pure=True)
    return emitter.index(position, "i64")


def unwrap(emitter: Emitter, operand: Value) -> Value:
    """Returns the element of an array that has no axes, and anything else as it is."""
    is_boxed = isinstance(operand.type, Array) and not operand.type.ndim
    return memory.load(emitter, operand, ()) if is_boxed else operand


def map_elements(
    emitter: Emitter,
    type: Array,
    operands: Sequence[Value],
    compute: Callable[..., Ssa],
    shape: Sequence[Ssa] | None = None,
) -> Value:
    """Returns a new array. Its `shape` is by default the broadcast of the operands'."""
    operands = [unwrap(emitter, each) for each in operands]
    arrays = [each for each in operands if isinstance(each.type, Array)]
    if shape is None:
        shape = broadcast_shapes(emitter, (get_shape(emitter, each) for each in arrays))
    inputs = [memory.stretch(emitter, each, shape) for each in arrays]
    result = memory.allocate(emitter, type, shape)

    def compute_one(*elements: Value) -> Ssa:
        pending = iter(elements)
        return compute(
            *(next(pending) if isinstance(x.type, Array) else x for x in operands)
        )

    write_generic(emitter, inputs, result, compute_one)
    return result


def fill(emitter: Emitter, target: Value, element: Ssa) -> None:
    write_generic(emitter, [], target, lambda _: element)


def assign(emitter: Emitter, target: Value, source: Value) -> None:
    """`target[...] = source`, of two arrays, which may overlap."""
    if source.ssa is target.ssa:
        return
    type, shape = get_type(target), get_shape(emitter, target)
    fitted = fit_to(emitter, source, shape)
    copy = map_elements(
        emitter,
        type_of_result(type.dtype, [type]),
        [fitted],
        lambda x: values.cast(emitter, x, type.dtype),
        shape,
    )
    emitter.write(f"linalg.copy ins({typed([copy.ssa])}) outs({typed([target.ssa])})")
