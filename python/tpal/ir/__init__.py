"""Builds, parses, prints, verifies and transforms MLIR.

`create` makes any operation. Misuse raises an exception, and changes nothing.
"""

from . import arith, func, linalg, math, memref, scf, tpal
from ._builder import before, create, inside, location, region
from ._errors import Diagnostic, Error
from ._module import Module
from ._native import Attribute, Block, Operation, Type, Value
from ._regions import Body, RegionOp
from ._types import (
    DYNAMIC,
    UNIT,
    attribute,
    bf16,
    complex_type,
    dense_array,
    f16,
    f32,
    f64,
    function_type,
    i1,
    i8,
    i16,
    i32,
    i64,
    index,
    memref_type,
    symbol,
    tensor_type,
)

__all__ = [
    "DYNAMIC",
    "UNIT",
    "Attribute",
    "Block",
    "Body",
    "Diagnostic",
    "Error",
    "Module",
    "Operation",
    "RegionOp",
    "Type",
    "Value",
    "arith",
    "attribute",
    "before",
    "bf16",
    "complex_type",
    "create",
    "dense_array",
    "f16",
    "f32",
    "f64",
    "func",
    "function_type",
    "i1",
    "i8",
    "i16",
    "i32",
    "i64",
    "index",
    "inside",
    "linalg",
    "location",
    "math",
    "memref",
    "memref_type",
    "region",
    "scf",
    "symbol",
    "tensor_type",
    "tpal",
]
