"""Planning one call."""

from __future__ import annotations

import copy
import inspect
import operator
from collections.abc import Callable, Iterable, Sequence
from types import FunctionType, MethodType
from typing import Any, Protocol, TypeAlias

import numpy as np

from tpal import _registry
from tpal._trace import is_kernel, is_users_function
from tpal._traits import Traits
from tpal.errors import TypingError, UnsupportedError
from tpal.frontend.infer.binding import ArgumentError, bind, read_signature
from tpal.frontend.infer.classes import check_tuple_class, find_operator
from tpal.frontend.infer.foreign import find_stand_in
from tpal.frontend.infer.outside import Outside
from tpal.frontend.infer.plans import (
    Dispatch,
    Fixed,
    Forward,
    Given,
    Instance,
    Invoke,
    Item,
    Member,
    Operand,
    Packed,
    Plan,
    Primitive,
    Settings,
    find_uses,
)
from tpal.frontend.infer.refusals import MismatchError, refuse_call
from tpal.frontend.ir.nodes import Call, Function, Global, is_library
from tpal.frontend.ir.operations import Operation
from tpal.types import NEVER, Constant, Record, Tuple, Type, Union, join
from tpal.types.containers import Contents
from tpal.types.promotion import NUMBA, NUMPY

Keywords: TypeAlias = dict[str, Operand]

#: The most plans that the unions among the arguments of one call may make.
_MAX_CASES = 256


class Instances(Protocol):
    """What a call needs of the solver."""

    traced: Outside
    #: What users' overloads have chosen, which must be the same function each time.
    choices: dict[object, Any]

    def translate(self, function: FunctionType, traits: Traits) -> Function: ...
    def get_contents(self, caller: Instance, place: object) -> Contents: ...
    def instantiate(
        self, function: Function, parameters: tuple[Type, ...], settings: Settings
    ) -> Instance: ...
    def is_active(self, function: Function) -> bool: ...


def unpack(operand: Operand) -> list[Operand]:
    assert isinstance(operand.type, Record)
    return [Item(type, operand, at) for at, type in enumerate(operand.type.items)]


def _get_types(operands: Iterable[Operand]) -> tuple[Type, ...]:
    return tuple(operand.type for operand in operands)


class Site:
    """A call in an instance. An intrinsic is given this, to make further calls."""

    def __init__(
        self, instances: Instances, caller: Instance, node: Call | Global
    ) -> None:
        self._instances = instances
        self._caller = caller
        self._node = node
        self._num_cases = 0
        #: Whether the overloads for Numba's rules come first.
        self._is_numba = caller.is_numba
        #: Whether only a `&` or a `%` will look at the result.
        self.is_reduced = isinstance(node, Call) and node.is_reduced
        self.traits = caller.settings.traits
        self.is_users = not caller.function.is_library
        self.promotion = NUMBA if caller.is_numba else NUMPY
        self.checks_bounds = caller.settings.boundscheck is not False
        self.traced = instances.traced
        self.outside = self._get_outside(caller.function)

    def feeds_ufunc(self) -> bool:
        """Whether the result is only part of a larger elementwise expression."""
        if not isinstance(self._node, Call) or not (consumer := self._node.consumer):
            return False
        callee = self._caller.types.get(consumer.callee)
        return self._node.feeds_operator or (
            isinstance(callee, Constant)
            and isinstance(callee.value, np.ufunc)
            and (callee.value.nin, callee.value.nout) == (len(consumer.arguments), 1)
        )

    def _get_outside(self, function: Function) -> Outside:
        return Outside(None) if function.is_library else self.traced

    def use(self, constant: Fixed) -> Fixed:
        self._caller.arrays.update(constant.arrays)
        self._caller.uses.setdefault(self._node, set()).update(constant.arrays)
        return constant

    def find_uses(self) -> set[int]:
        """Returns the outside arrays of all that it calls, once that is inferred."""
        return find_uses(self._caller, [self._node])[1]

    def get_contents(self, key: object = None) -> Contents:
        """For a container that the call makes. `key` tells several apart."""
        return self._instances.get_contents(self._caller, (self._node, key))

    def call(self, function: object, /, *types: Type, **keywords: Type) -> Plan:
        """Plans a call. Use `operator.call` for a function that is a value itself."""
        return self._call(function, types, keywords, is_numba=False)

    def call_as_user(self, function: object, /, *types: Type) -> Plan:
        """The same, under the rules that the user's own code follows."""
        outer, self.promotion = self.promotion, NUMBA if self.traits.is_numba else NUMPY
        try:
            return self._call(function, types, {}, self.traits.is_numba)
        finally:
            self.promotion = outer

    def _call(
        self,
        function: object,
        types: Sequence[Type],
        keywords: dict[str, Type],
        is_numba: bool,
    ) -> Plan:
        given: list[Operand] = [
            Given(x, at) for at, x in enumerate((*types, *keywords.values()))
        ]
        named = dict(zip(keywords, given[len(types) :], strict=True))
        outer, self._is_numba = self._is_numba, is_numba
        try:
            return self.plan(Fixed(Constant(function)), given[: len(types)], named)
        finally:
            self._is_numba = outer

    def plan(
        self, callee: Operand, arguments: list[Operand], keywords: Keywords
    ) -> Plan:
        type = callee.type
        if NEVER in (type, *_get_types(arguments), *_get_types(keywords.values())):
            return Forward(Fixed(NEVER))
        if isinstance(type, Union):
            return self.dispatch(
                callee, lambda own: self.plan(own, arguments, keywords)
            )
        if isinstance(type, Record) and isinstance(type.cls, Function):
            return self._plan_closure(type.cls, unpack(callee), arguments, keywords)
        if isinstance(type, Record) and type.cls is MethodType:
            function, owner = unpack(callee)
            return self.plan(function, [owner, *arguments], keywords)
        if not isinstance(type, Constant):
            raise TypingError(f"{type} cannot be called", "check the name")
        return self._plan_known(type.value, arguments, keywords)

    def dispatch(self, union: Operand, plan_member: Callable[[Operand], Plan]) -> Plan:
        """A member that does not fit raises when it is met, as it does in Python."""
        assert isinstance(union.type, Union)
        self._num_cases += len(union.type.members)
        if self._num_cases > _MAX_CASES:
            raise UnsupportedError(
                "the arguments may have too many combinations of types",
                "give each variable one type, as by starting a sum at `0.0`",
            )
        cases: dict[Type, Plan | str] = {}
        errors = []
        for member in union.type.members:
            try:
                cases[member] = plan_member(Member(member, union))
            except TypingError as error:
                cases[member] = error.message
                errors.append(error)
        if len(errors) == len(cases):
            raise errors[-1]
        results = (each.result for each in cases.values() if not isinstance(each, str))
        return Dispatch(join(*results), union, cases)

    def _plan_known(
        self, function: Any, arguments: list[Operand], keywords: Keywords
    ) -> Plan:
        if function is operator.call and arguments:
            return self.plan(arguments[0], arguments[1:], keywords)
        if isinstance(function, MethodType) and not _registry.find(function):
            owner = self.use(self.traced.lift(function.__self__))
            return self._plan_known(function.__func__, [owner, *arguments], keywords)
        if self._is_numba and (
            plan := self._plan_overloads(function, arguments, keywords, is_numba=True)
        ):
            return plan
        if plan := self._plan_overloads(function, arguments, keywords):
            return plan
        settings = self._caller.settings
        if is_kernel(function):
            return self._plan_source(
                function.py_func,
                arguments,
                keywords,
                settings.enter(function),
                traits=function._traits,
            )
        if stand_in := find_stand_in(function):
            return self._plan_known(stand_in, arguments, keywords)
        if isinstance(function, _registry.Composite):
            parts = self.use(
                self.traced.lift(self.traced.attribute(function, "_parts"))
            )
            return self._plan_known(type(function), [parts, *arguments], keywords)
        if self.is_users:
            settings = settings._replace(traits=self.traits._replace(parallel=False))
        if is_users_function(function) or (
            isinstance(function, FunctionType)
            and is_library(function)
            and not _registry.find(function)
        ):
            return self._plan_source(function, arguments, keywords, settings)
        if isinstance(function, type) and not _registry.find(function):
            return self._plan_construction(function, arguments, keywords)
        raise refuse_call(function, _get_types((*arguments, *keywords.values())))

    def _plan_construction(
        self, cls: type, arguments: list[Operand], keywords: Keywords
    ) -> Plan:
        if issubclass(cls, BaseException) and not keywords:
            return Forward(Packed(Record(_get_types(arguments), cls), (*arguments,)))
        new = self.traced.attribute(cls, "__new__") if issubclass(cls, tuple) else None
        if not isinstance(new, FunctionType) or not new.__module__.startswith(
            "namedtuple_"
        ):
            raise refuse_call(cls, ())
        check_tuple_class(cls)

        def get_default(position: int) -> Operand | None:
            default = self.traced.default(new, position + 1)
            return default and self.use(default)

        fields = bind(
            cls.__name__,
            read_signature(new.__code__, 1),
            arguments,
            keywords,
            get_default,
        )
        return Forward(Packed(Tuple(_get_types(fields), cls), (*fields,)))

    # Overloads

    def _plan_overloads(
        self,
        function: object,
        arguments: list[Operand],
        keywords: Keywords,
        is_numba: bool = False,
    ) -> Plan | None:
        overloads = _registry.find(function, is_numba)
        operands = [*arguments, *keywords.values()]
        union = next((x for x in operands if isinstance(x.type, Union)), None)
        if method := find_operator(self.traced, function, _get_types(arguments)):
            return self._plan_known(method, arguments, keywords)
        errors = []
        for overload in overloads:
            if union and not overload.takes_unions:
                break
            try:
                if plan := self._try_overload(function, overload, arguments, keywords):
                    return plan
            except ArgumentError as error:
                if error.span:
                    raise
                errors.append(error)
        if overloads and len(errors) == len(overloads) and not is_numba:
            raise errors[0]
        if not (overloads and union):
            return None

        def plan_member(member: Operand) -> Plan:
            given = [member if x is union else x for x in arguments]
            named = {key: member if x is union else x for key, x in keywords.items()}
            return self._plan_known(function, given, named)

        return self.dispatch(union, plan_member)

    def _try_overload(
        self,
        function: object,
        overload: _registry.Overload,
        arguments: list[Operand],
        keywords: Keywords,
    ) -> Plan | None:
        name, choose = _registry.get_name(function).lstrip("_"), overload.choose
        if overload.is_intrinsic:
            return self._try_intrinsic(name, choose, arguments, keywords)
        if (
            isinstance(choose, FunctionType)
            and not choose.__code__.co_flags & inspect.CO_VARKEYWORDS
        ):
            signature = read_signature(choose.__code__)
            bind(
                name,
                signature,
                arguments,
                keywords,
                lambda at: Outside(None).default(choose, at),
            )
        types, named = (
            _get_types(arguments),
            {key: x.type for key, x in keywords.items()},
        )
        key = choose, types, *named.items()
        if key not in self._instances.choices:
            self._instances.choices[key] = choose(*types, **named)
        chosen = self._instances.choices[key]
        if chosen is None:
            return None
        if overload.is_users:
            # What it has looked at cannot be known, so no later process may trust this.
            self.traced.hold(choose)
            self.traced.pin(function)
        settings = self._caller.settings
        if is_kernel(chosen):
            chosen, settings = chosen.py_func, settings.enter(chosen)
        try:
            return self._plan_source(chosen, arguments, keywords, settings, name)
        except MismatchError as error:
            if error.span or not is_library(chosen) or isinstance(function, Operation):
                raise
            # It is about a call within the library, which the user has not written.
            raise refuse_call(function, (*types, *named.values())) from None

    def _try_intrinsic(
        self, name: str, choose: Any, arguments: list[Operand], keywords: Keywords
    ) -> Plan | None:
        signature = read_signature(choose.__code__, 1)
        defaults = choose.__defaults__ or ()

        def get_default(position: int) -> Operand | None:
            from_end = signature.num_positional - position
            if from_end <= 0:
                return Fixed(choose.__kwdefaults__[signature.names[position]])
            return Fixed(defaults[-from_end]) if from_end <= len(defaults) else None

        operands = bind(name, signature, arguments, keywords, get_default)
        count = signature.num_positional
        rest = arguments[count:] if signature.takes_rest else []
        named = dict(zip(signature.names[count:], operands[count:], strict=False))
        operands = [*operands[:count], *rest]
        plan = choose(
            self, *_get_types(operands), **{key: x.type for key, x in named.items()}
        )
        if plan is None or isinstance(plan, Type):
            return None if plan is None else Forward(Fixed(plan))
        given = (*operands, *named.values())
        if isinstance(plan, Primitive) and not plan.operands:
            return plan._replace(operands=given)
        # It has passed its operands on, by `call`.
        return Primitive(
            plan.result, lambda emitter, *own: emitter.apply(plan, *own), given
        )

    # Functions

    def _plan_source(
        self,
        function: FunctionType,
        arguments: list[Operand],
        keywords: Keywords,
        settings: Settings,
        name: str = "",
        traits: Traits | None = None,
    ) -> Plan:
        callee = self._instances.translate(function, traits or Traits())

        def get_default(position: int) -> Operand | None:
            default = self._get_outside(callee).default(function, position)
            return default and self.use(default)

        operands = bind(
            name or callee.name, callee.signature, arguments, keywords, get_default
        )
        return self._invoke(callee, [], operands, settings)

    def _plan_closure(
        self,
        callee: Function,
        captured: list[Operand],
        arguments: list[Operand],
        keywords: Keywords,
    ) -> Plan:
        def get_default(position: int) -> Operand | None:
            name = callee.signature.names[position]
            if name not in callee.defaulted or not isinstance(captured[-1].type, Tuple):
                return None
            return unpack(captured[-1])[callee.defaulted.index(name)]

        operands = bind(callee.name, callee.signature, arguments, keywords, get_default)
        return self._invoke(callee, captured, operands, self._caller.settings)

    def _invoke(
        self,
        callee: Function,
        captured: list[Operand],
        arguments: Sequence[Operand],
        settings: Settings,
    ) -> Plan:
        exact = _get_types(arguments)
        attempts = [exact]
        if not callee.is_library:
            # Its numbers count only if it cannot do without them, as for an axis.
            general = tuple(type.general for type in exact)
            is_worth_it = general != exact and not self._instances.is_active(callee)
            attempts = [general, exact] if is_worth_it else [general]
        for types in attempts:
            instance = self._instances.instantiate(
                callee, _get_types(captured) + types, settings
            )
            instance.callers[self._caller] = None
            if not isinstance(instance.error, TypingError):
                break
        if error := instance.error:
            error = copy.copy(error)
            error.callers = list(error.callers)
            raise error
        self._caller.callees[instance] = None
        self._caller.uses.setdefault(self._node, set()).add(instance)
        return Invoke(instance.result, instance, (*captured, *arguments))
