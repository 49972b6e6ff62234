"""Functions by value, for kernels that another process cannot import.

cloudpickle would leave out the source, which the front end needs, and pickle
cannot do it at all.
"""

from __future__ import annotations

import dis
import functools
import importlib
import marshal
import sys
from types import CellType, FunctionType, ModuleType
from typing import Any, NamedTuple

from tpal import _source

_ATTRIBUTES = ("__name__", "__qualname__", "__module__", "__doc__")


class _Reference(NamedTuple):
    """Stands for a module, by name, or for one of the packed functions."""

    target: str | int


class Packed(NamedTuple):
    code: bytes
    lines: list[str]
    attributes: dict[str, object]
    #: The first of the functions that has the same globals.
    scope: int
    globals: dict[str, object]
    #: The contents of each cell, of which there may be none yet.
    cells: list[tuple[object, ...]]
    defaults: list[object]
    keyword_defaults: dict[str, object]


def is_importable(value: Any) -> bool:
    """Whether another process can be expected to find `value` by its name."""
    name = str(value.__module__)
    module = sys.modules.get(name)
    if name in ("__main__", "__mp_main__") or not getattr(module, "__spec__", None):
        return False
    if cloudpickle := sys.modules.get("cloudpickle"):
        by_value = cloudpickle.list_registry_pickle_by_value()
        if any(f"{name}.".startswith(f"{each}.") for each in by_value):
            return False
    path = value.__qualname__.split(".")
    return (
        functools.reduce(lambda up, part: getattr(up, part, None), path, module)
        is value
    )


def _contents(cell: CellType) -> tuple[object, ...]:
    try:
        return (cell.cell_contents,)
    except ValueError:
        return ()


def pack(root: FunctionType) -> tuple[str, list[Packed]]:
    """Returns `root`, and the functions that it reaches and that need packing."""
    functions = [root]

    def refer(value: object) -> object:
        if isinstance(value, ModuleType):
            return _Reference(value.__name__)
        if type(value) is tuple:
            return tuple(map(refer, value))
        if not isinstance(value, FunctionType) or is_importable(value):
            return value
        if value not in functions:
            functions.append(value)
        return _Reference(functions.index(value))

    def pack_one(function: FunctionType) -> Packed:
        scope = function.__globals__
        names = [
            instruction.argval
            for code in _source.walk(function.__code__)
            for instruction in dis.get_instructions(code)
            if instruction.opname == "LOAD_GLOBAL"
        ]
        return Packed(
            # Later formats depend on reference counts, and Dask hashes pickles.
            marshal.dumps(function.__code__, 2),
            _source.read(function),
            {name: getattr(function, name) for name in _ATTRIBUTES},
            [each.__globals__ is scope for each in functions].index(True),
            {name: refer(scope[name]) for name in names if name in scope},
            [tuple(map(refer, _contents(cell))) for cell in function.__closure__ or ()],
            [refer(value) for value in function.__defaults__ or ()],
            {
                name: refer(each)
                for name, each in (function.__kwdefaults__ or {}).items()
            },
        )

    # The list grows meanwhile.
    return sys.implementation.cache_tag, [pack_one(each) for each in functions]


def unpack(state: tuple[str, list[Packed]]) -> FunctionType:
    """Returns a copy of the function that `pack` was given."""
    version, packed = state
    if version != sys.implementation.cache_tag:
        raise ValueError(
            f"a kernel that {version} pickled by value does not load in "
            f"{sys.implementation.cache_tag}; define it in a module instead"
        )
    scopes = [{"__name__": each.attributes["__module__"]} for each in packed]
    functions = [
        FunctionType(
            marshal.loads(each.code),
            scopes[each.scope],
            closure=tuple(CellType() for _ in each.cells),
        )
        for each in packed
    ]

    def follow(value: object) -> object:
        if isinstance(value, _Reference):
            if isinstance(value.target, str):
                return importlib.import_module(value.target)
            return functions[value.target]
        return tuple(map(follow, value)) if type(value) is tuple else value

    for function, each in zip(functions, packed, strict=True):
        _source.attach(function, each.lines)
        for name, value in each.attributes.items():
            setattr(function, name, value)
        function.__globals__.update({n: follow(v) for n, v in each.globals.items()})
        for cell, contents in zip(function.__closure__ or (), each.cells, strict=True):
            if contents:
                cell.cell_contents = follow(contents[0])
        function.__defaults__ = tuple(map(follow, each.defaults)) or None
        function.__kwdefaults__ = {
            name: follow(value) for name, value in each.keyword_defaults.items()
        } or None
    return functions[0]
