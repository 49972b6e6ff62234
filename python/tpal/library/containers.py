"""The memory of lists, dicts and sets: a header, and rows of words.

A row has *fields*: one in a list, and otherwise a hash, a key and a value. No
position is checked here.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

from tpal import _rows
from tpal._rows import Header
from tpal.errors import TypingError
from tpal.frontend.emit import casts, rows, values
from tpal.frontend.emit.builder import Ssa
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Plan, Primitive
from tpal.library.coercion import TOO_LARGE, refuse_snapshot
from tpal.library.define import Choice, implements, intrinsic, is_record
from tpal.types import (
    NONE,
    Array,
    Constant,
    Container,
    Literal,
    Record,
    Scalar,
    Tuple,
    Type,
    WideInt,
    declared,
)
from tpal.types.containers import Display, walk

ITEM, HASH, KEY, VALUE = 0, 0, 1, 2
ROWS, SIZE, INDEX_SIZE, LENGTH, FILL, CHANGES = map(
    int,
    (
        Header.ROWS,
        Header.SIZE,
        Header.INDEX_SIZE,
        Header.LENGTH,
        Header.FILL,
        Header.CHANGES,
    ),
)
_WORD, _WORDS = Scalar.of(casts.INT64), Array(casts.INT64, 1)


class Keys:
    """A record of one of these three holds a dict."""


class Values:
    pass


class Items:
    pass


is_view = is_record(Keys, Values, Items)


def is_container(*classes: type) -> Callable[[Type], bool]:
    return lambda type: isinstance(type, Container) and type.cls in classes


is_list, is_dict, is_set = map(is_container, (list, dict, set))
is_table = is_container(dict, set)


def has_holes(type: Type) -> bool:
    """Whether some of an iterable's positions may have no item."""
    own = type.items[0] if isinstance(type, Record) and is_view(type) else type
    return isinstance(own, Container) and (own.cls is set or own.contents.has_holes)


def thaw(type: Type) -> Type:
    """The plan for a display that this has changed is never carried out."""
    return type.thaw() if isinstance(type, Display) else type


def create(emitter: Emitter, type: Container) -> Value:
    return Value(type, (rows.create(emitter, rows.describe(type)),))


def plan_creation(site: Site, type: Container, fill: object, *types: Type) -> Plan:
    """Plans a new container, which the kernel `fill` gets with the operands."""
    plan = site.call(fill, type, *types)

    def emit(emitter: Emitter, *given: Value) -> Value:
        result = create(emitter, type)
        emitter.apply(plan, result, *given[: len(types)])
        return result

    return Primitive(type, emit)


def plan_new(site: Site, cls: type, fill: object, *types: Type) -> Plan:
    return plan_creation(site, Container(cls, site.get_contents()), fill, *types)


@intrinsic()
def empty_like(site: Site, container: Container) -> Choice:
    return Primitive(container, lambda emitter, _: create(emitter, container))


def _get_word(emitter: Emitter, number: Value) -> Ssa:
    return values.cast(emitter, number, casts.INT64)


@intrinsic(unions=True)
def get_word(site: Site, container: Container, word: Type) -> Choice:
    return Primitive(_WORD, lambda e, x, at: rows.load_word(e, x.ssa, _get_word(e, at)))


@intrinsic(unions=True)
def set_word(site: Site, container: Container, word: Type, value: Type) -> Choice:
    return Primitive(
        NONE,
        lambda e, x, *own: rows.store_word(e, x.ssa, *(_get_word(e, y) for y in own)),
    )


@intrinsic()
def get_part(site: Site, container: Container, part: Literal) -> Choice:
    """Returns the words of the rows, or the index, until it is next resized."""
    return Primitive(
        _WORDS,
        lambda e, x, _: values.relax(
            e, rows.get_part(e, x.ssa, part.value), values.memref_type(_WORDS)
        ),
    )


@intrinsic(unions=True)
def resize(site: Site, container: Container, part: Literal, words: Type) -> Choice:
    return Primitive(
        NONE, lambda e, x, _, n: rows.resize(e, x.ssa, part.value, _get_word(e, n))
    )


@intrinsic()
def get_width(site: Site, container: Container) -> Choice:
    return Literal(rows.describe(container).width)


def _locate(
    emitter: Emitter, container: Value, at: Value
) -> Callable[[int], tuple[Ssa, Ssa]]:
    """Returns what gives the memref and the index of a column in a row."""
    assert isinstance(container.type, Container)
    words = rows.get_part(emitter, container.ssa, 0)
    start = emitter.mul(_get_word(emitter, at), rows.describe(container.type).width)
    return lambda column: (words, emitter.add(start, column))


def _widen(container: Container, field: int, value: Type) -> Type:
    """Has a field hold `value` too, and returns its type."""
    if container.cls is not list and field == HASH:
        return rows.list_fields(container)[HASH]
    contents, own = container.contents, field - (container.cls is not list)
    for each in walk(value):
        refuse_snapshot(each)
    before = contents.fields[own]
    if contents.is_fixed and not declared.is_convertible(
        declared.describe(value), declared.describe(before)
    ):
        raise TypingError(
            f"a {container} cannot hold {value}", "convert it, or declare another type"
        )
    contents.widen(own, value)
    return container.contents.fields[own]


@intrinsic(unions=True)
def fit(site: Site, container: Container, field: Literal, value: Type) -> Choice:
    """Returns `value` as the field would hold it."""
    type = _widen(container, field.value, value)
    return Primitive(type, lambda e, _, __, given: values.recast(e, given, type))


@intrinsic(unions=True)
def encode(site: Site, container: Container, field: Literal, value: Type) -> Choice:
    """Returns a row with the words of one field, which must then be put somewhere."""
    type, row = _widen(container, field.value, value), rows.describe(container)
    cell = row.cells[field.value]
    columns = _rows.list_columns(cell)

    def emit(emitter: Emitter, _: Value, __: Value, given: Value) -> Sequence[Ssa]:
        if isinstance(value, WideInt):
            emitter.check(given.parts[2], OverflowError, TOO_LARGE)
        words = dict(rows.encode(emitter, values.recast(emitter, given, type), cell))
        return [words[column] for column in sorted(columns)]

    return Primitive(
        Tuple(_WORD if at in columns else NONE for at in range(row.width)), emit
    )


@intrinsic(unions=True)
def put(site: Site, container: Container, at: Type, row: Tuple) -> Choice:
    """Stores the words that `row` has. What they replace is not released."""

    def emit(emitter: Emitter, owner: Value, position: Value, words: Value) -> None:
        locate = _locate(emitter, owner, position)
        for column, word in enumerate(words.items):
            if word.type != NONE:
                rows.store_word(emitter, *locate(column), word.ssa)

    return Primitive(NONE, emit)


@intrinsic(unions=True)
def get_row(site: Site, container: Container, at: Type) -> Choice:
    """Returns its words, so as to move them."""
    width = rows.describe(container).width

    def emit(emitter: Emitter, owner: Value, position: Value) -> Sequence[Ssa]:
        locate = _locate(emitter, owner, position)
        return [rows.load_word(emitter, *locate(column)) for column in range(width)]

    return Primitive(Tuple([_WORD] * width), emit)


@intrinsic(unions=True)
def read(site: Site, container: Container, at: Type, field: Literal) -> Choice:
    type = rows.list_fields(container)[field.value]
    cell = rows.describe(container).cells[field.value]

    def emit(emitter: Emitter, owner: Value, position: Value, _: Value) -> Value:
        locate = _locate(emitter, owner, position)
        return rows.decode(
            emitter, type, cell, lambda x: rows.load_word(emitter, *locate(x))
        )

    return Primitive(type, emit)


@intrinsic(unions=True)
def release(site: Site, container: Container, at: Type) -> Choice:
    """Gives up what a row holds."""

    def emit(emitter: Emitter, owner: Value, position: Value) -> None:
        for column in range(rows.describe(container).references):
            place = _locate(emitter, owner, position)(column)
            emitter.write(f"tpal.release {rows.load_word(emitter, *place)}")
            rows.store_word(emitter, *place, emitter.integer(0))

    return Primitive(NONE, emit)


def write(container: Any, at: Any, field: Any, value: Any) -> None:
    put(container, at, encode(container, field, value))


def replace(container: Any, at: Any, field: Any, value: Any) -> None:
    row = encode(container, field, value)
    release(container, at)
    put(container, at, row)


def _compare(a: Any, b: Any) -> Any:
    return bool(a == b)


@intrinsic(unions=True)
def are_equal(site: Site, a: Type, b: Type) -> Choice:
    """`==`, which is False for values that have nothing to do with each other."""
    try:
        return site.call(_compare, a, b)
    except TypingError:
        return Literal(False)


@intrinsic()
def mark(site: Site, container: Container, flag: Constant) -> Choice:
    container.contents.mark(str(flag.value))
    return NONE


implements(len, when=is_list)(lambda items, /: int(get_word(items, ROWS)))
implements(len, when=is_table)(lambda table, /: int(get_word(table, LENGTH)))


@intrinsic(operator.is_, unions=True)
def _is(site: Site, a: Type, b: Type, /) -> Choice:
    if not isinstance(a, Container) or not isinstance(b, Container):
        return None

    def emit(emitter: Emitter, *given: Value) -> Ssa:
        text = "memref.extract_aligned_pointer_as_index {0} : {0.type} -> index"
        return emitter.compare(
            "eq", *(emitter.pure(text.format(x.ssa), "index") for x in given)
        )

    return Primitive(Scalar(bool), emit)
