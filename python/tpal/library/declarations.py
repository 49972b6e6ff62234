"""Signatures, `locals`, and Numba's types as conversions and as containers."""

from __future__ import annotations

import functools
import operator
from typing import Any

import numpy as np

from tpal import _typed
from tpal.errors import TypingError
from tpal.frontend.emit import values
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Primitive
from tpal.frontend.ir.operations import Operation
from tpal.library import dicts, lists
from tpal.library.containers import plan_creation, thaw
from tpal.library.define import Choice, get_known, implements, intrinsic, is_number
from tpal.library.machine import cast
from tpal.types import (
    NONE,
    Constant,
    Container,
    Scalar,
    Tuple,
    Type,
    declared,
    join,
    members,
)
from tpal.types.declared import Declared, Signature


def _convert(type: Type, wanted: Declared | None) -> Type:
    """Returns what a value of `type` becomes."""
    if isinstance(wanted, declared.Optional):
        return join(
            *(x if x == NONE else _convert(x, wanted.type) for x in members(type))
        )
    if isinstance(wanted, declared.Numeric) and any(map(is_number, members(type))):
        return Scalar.of(wanted.dtype)
    if isinstance(wanted, declared.BaseTuple) and isinstance(type, Tuple):
        return type.with_items(map(_convert, type.items, wanted))
    return thaw(type) if isinstance(wanted, declared.Collection) else type


@intrinsic(Operation.DECLARE)
def _declare(site: Site, given: Constant, value: Type) -> Choice:
    wanted: Any = given.value
    if wanted == declared.none:
        return NONE
    if wanted and not declared.is_convertible(declared.describe(value), wanted):
        raise TypingError(
            f"{value} cannot be converted to {wanted}", "correct the signature"
        )
    type = _convert(value, wanted)
    return Primitive(type, lambda e, _, own: values.recast(e, own, type))


def _rate(given: Declared, wanted: Declared) -> int:
    """Returns the cost of a conversion. Any that may lose something costs most."""
    if isinstance(given, declared.BaseTuple) and isinstance(wanted, declared.BaseTuple):
        return sum(map(_rate, given, wanted))
    if given == wanted or not isinstance(given, declared.Numeric):
        return 0
    if not isinstance(wanted, declared.Numeric):
        return 1
    if not np.can_cast(given.dtype, wanted.dtype):
        return 1 << 16
    return 1 if given.dtype.kind == wanted.dtype.kind else 1 << 8


def _choose(signatures: tuple[Signature, ...], given: list[Declared]) -> Signature:
    fitting = [
        each
        for each in signatures
        if len(each.args) == len(given)
        and all(map(declared.is_convertible, given, each.args))
    ]
    if not fitting:
        known = "; ".join(str(each.args) for each in signatures)
        raise TypingError(
            f"No matching definition for argument type(s) {', '.join(map(str, given))}",
            f"convert the arguments to one of the signatures: {known}",
        )
    return min(fitting, key=lambda each: sum(map(_rate, given, each.args)))


@intrinsic(Operation.CONFORM, unions=True)
def _conform(site: Site, signatures: Constant, *arguments: Type) -> Choice:
    assert isinstance(signatures.value, tuple)
    chosen = _choose(signatures.value, [*map(declared.describe, arguments)])
    types = [*map(_convert, arguments, chosen.args)]
    result = Tuple([Constant(chosen.return_type), *types])

    def emit(emitter: Emitter, _: Value, *given: Value) -> Value:
        return values.pack(
            result,
            [values.recast(emitter, *x) for x in zip(given, types, strict=True)],
        )

    return Primitive(result, emit)


def _define_conversion(type: declared.Numeric) -> None:
    dtype = type.dtype
    implements(type)(
        lambda x, /: cast(x, dtype) if np.isscalar(x) else np.asarray(x).astype(dtype)
    )


for _type in declared.NUMBERS.values():
    _define_conversion(_type)


@functools.cache
def _intern(type: Declared) -> Constant:
    """Equal types must be one constant."""
    return Constant(type)


def _define_maker(maker: Any) -> None:
    @intrinsic(maker)
    def choose(site: Site, *types: Type) -> Choice:
        return _intern(maker(*(get_known(each, "a type") for each in types)))


for _name in "Array", "DictType", "ListType", "Optional", "Tuple", "UniTuple":
    _define_maker(declared.NAMES[_name])


@intrinsic(operator.getitem)
def _subscript(site: Site, element: Type, axes: Type) -> Choice:
    if not isinstance(element, Constant) or not isinstance(element.value, Declared):
        return None
    return _intern(element.value[get_known(axes, "an axis")])


def _make_typed(site: Site, cls: Any, *fields: Type) -> Container:
    own = tuple(
        declared.read(get_known(each, "the type of the items")) for each in fields
    )
    make = declared.DictType if cls is _typed.Dict else declared.ListType
    result = Container(cls._plain_class, site.get_contents(make(*own) if own else None))
    if own:
        declared.instantiate(make(*own), site.get_contents)
    result.contents.declared = functools.partial(cls._make_empty, own)
    result.contents.unifies = True
    return result


@intrinsic(_typed.List)
def _new_list(site: Site, iterable: Type = Tuple([]), /) -> Choice:  # noqa: B008
    return plan_creation(site, _make_typed(site, _typed.List), lists.fill, iterable)


@intrinsic(_typed.List.empty_list)
def _empty_list(site: Site, item_type: Type, allocated: Type = NONE) -> Choice:
    return plan_creation(site, _make_typed(site, _typed.List, item_type), lists.fill)


@intrinsic(_typed.Dict)
def _new_dict(site: Site, other: Type = Tuple([]), /) -> Choice:  # noqa: B008
    return plan_creation(site, _make_typed(site, _typed.Dict), dicts.update, other)


@intrinsic(_typed.Dict.empty)
def _empty_dict(
    site: Site, key_type: Type, value_type: Type, n_keys: Type = NONE
) -> Choice:
    return plan_creation(
        site, _make_typed(site, _typed.Dict, key_type, value_type), dicts.update
    )
