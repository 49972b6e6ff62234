"""What the front end makes of a kernel. Importing this does not load MLIR."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import numpy as np

    from tpal import ir
    from tpal._types import Type


class Failure(NamedTuple):
    """The exception, `cls(*args)`, that a failed assertion stands for."""

    cls: type[BaseException]
    args: tuple[object, ...]


class Dependency(NamedTuple):
    """A value from outside the kernel that was compiled into it.

    If `is_attribute`, it is `getattr(owner, name)`. Otherwise `owner` is a Python
    function, and `name` one of its global, builtin or closure variables.

    An owner is the kernel's function, a constant argument, or an earlier value;
    or an item of such a tuple, or the `py_func` of such a kernel. The defaults of
    a function that is called are its attributes `__defaults__` and
    `__kwdefaults__`.
    """

    owner: object
    name: str
    value: object
    is_attribute: bool


class Lowered(NamedTuple):
    """A kernel, specialised for the types of its arguments.

    `entry` is the only public function of `module`. Its parameters are the leaves
    of the arguments, with tuples flattened, and then `arrays`. Its results are
    the leaves of `result`.

    - A constant has no leaf.
    - A scalar is `i1`, a signless integer, `f32`, `f64` or a `complex`.
    - An array is a memref of dynamic sizes, whose elements are `i8` for bool. As
      a parameter it has the offset 0, and the identity layout if it is "C". As a
      result it is a view of a parameter or of a `memref.alloc`, whose allocated
      pointer it keeps. Several results may share one buffer.

    Buffers that are not returned are freed, unless the call fails. The message of
    each `cf.assert` ends in `[#n]`, where n is an index into `failures`.
    """

    module: ir.Module
    entry: str
    result: Type
    #: Arrays among the dependencies, or within their tuples.
    arrays: tuple[np.ndarray[Any, Any], ...]
    failures: tuple[Failure, ...]
    #: In the order in which they were first read.
    dependencies: tuple[Dependency, ...]
