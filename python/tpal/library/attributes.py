"""`owner.name`."""

from __future__ import annotations

import enum
import inspect
import operator
from types import MethodType

from tpal import _registry
from tpal._trace import is_users_function
from tpal.errors import TypingError
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Forward, Primitive
from tpal.library.constants import get_class
from tpal.library.define import (
    Choice,
    attribute,
    get_known,
    intrinsic,
    is_record,
    is_ufunc,
    method,
)
from tpal.library.iteration import RANGES
from tpal.types import Constant, Record, Scalar, Type
from tpal.types.containers import Display
from tpal.types.records import Bundle

_BOUNDS = "start", "stop", "step"
_CHANGES_OF_LISTS = set(vars(list)) - set(vars(tuple))


def _bind(function: object, owner: Type) -> Primitive:
    result = Record([Constant(function), owner], MethodType)
    return Primitive(result, lambda _, given, __: given.parts)


def _plan_users_member(site: Site, owner: Type, cls: type, name: str) -> Choice:
    """For what the class of a named tuple or of an enum defines."""
    found = site.traced.attribute(cls, name)
    if isinstance(found, property):
        return site.call(site.traced.attribute(found, "fget"), owner)
    if is_users_function(found) and not isinstance(
        inspect.getattr_static(cls, name), staticmethod
    ):
        return _bind(found, owner)
    return Forward(site.use(site.traced.lift(found)))


@intrinsic(getattr)
def _get_attribute(site: Site, owner: Type, given: Type, /) -> Choice:
    name = get_known(given, "the name of an attribute")
    if is_ufunc(owner) and _registry.find(method(name)):
        return _bind(method(name), owner)
    if isinstance(owner, Constant):
        return Forward(
            site.use(site.outside.lift(site.outside.attribute(owner.value, name)))
        )
    if isinstance(owner, Display) and name in _CHANGES_OF_LISTS:
        return _bind(method(name), owner.thaw())
    if isinstance(owner, Bundle) and name in (owner.dtype.names or ()):
        return site.call(operator.getitem, owner, given)
    cls = get_class(owner)
    fields = (
        _BOUNDS if is_record(slice, *RANGES)(owner) else getattr(cls, "_fields", ())
    )
    definer = next((each for each in cls.__mro__ if name in vars(each)), None)
    if (
        isinstance(owner, Record)
        and name in fields
        and (fields is _BOUNDS or "_fields" in vars(definer))
    ):
        at = fields.index(name)
        return Primitive(owner.items[at], lambda _, record, __: record.item(at))
    if isinstance(owner, Scalar) and issubclass(cls, enum.Enum) and name == "value":
        return site.call(int if owner.is_integer else float, owner)
    if definer and definer.__module__.partition(".")[0] not in (
        "builtins",
        "numpy",
        "enum",
        "random",
        "_random",
        "tpal",
    ):
        return _plan_users_member(site, owner, cls, name)
    for member in method(name), attribute(name):
        if any(definer or each.is_users for each in _registry.find(member)):
            return (
                _bind(member, owner) if member.is_method else site.call(member, owner)
            )
    raise TypingError(
        f"{owner} has no attribute `{name}` in a kernel",
        "write it as a loop, or do it outside the kernel"
        if definer
        else "check its spelling",
    )
