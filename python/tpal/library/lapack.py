"""`np.linalg`'s factorisations, by SciPy's LAPACK.

As in NumPy, they are computed in double precision.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.linalg import LinAlgError
from numpy.linalg._linalg import EighResult, QRResult, SlogdetResult, SVDResult

from tpal import _services
from tpal.frontend.emit import casts
from tpal.frontend.emit.builder import listed, types_of
from tpal.frontend.emit.emitter import Emitter
from tpal.frontend.emit.values import Value
from tpal.frontend.infer.calls import Site
from tpal.frontend.infer.plans import Primitive
from tpal.library import memory
from tpal.library.define import Choice, implements, intrinsic
from tpal.library.joining import apply_to_each
from tpal.library.machine import kind, require
from tpal.types import NONE, Array, Constant


@intrinsic()
def _call_routine(site: Site, name: Constant, *arrays: Array) -> Choice:
    """Passes the address of each array, which must be a whole, new one."""

    def emit(emitter: Emitter, _: Value, *given: Value) -> None:
        starts = []
        for array in given:
            type = f"memref<{casts.stored_type(memory.get_type(array).dtype)}>"
            layout = "offset: [0], sizes: [], strides: []"
            text = f"memref.reinterpret_cast {array.ssa} to {layout}"
            starts.append(emitter.pure(f"{text} : {array.ssa.type} to {type}", type))
        signature = f"({types_of(starts)}) -> ()"
        symbol = emitter.module.declare(
            f"{_services.LAPACK}{name.value}",
            signature,
            "llvm.bareptr, tpal.self_contained",
        )
        emitter.write(f"func.call {symbol}({listed(starts)}) : {signature}")

    return Primitive(NONE, emit)


def _to_array(argument: Any) -> Any:
    if isinstance(argument, np.ndarray):
        return argument
    if isinstance(argument, str):
        return np.full(1, ord(argument), np.uint8)
    return np.full(1, argument, np.float64 if kind(argument) == "f" else np.int32)


def _call(name: Any, *arguments: Any) -> Any:
    """Returns whether the routine has succeeded."""
    info = np.zeros(1, np.int32)
    _call_routine(name, *apply_to_each(_to_array, arguments), info)
    return info[0] == 0


def _call_with_room(name: Any, dtype: Any, before: Any, after: Any) -> Any:
    """Between those arguments goes a workspace of the size that the routine wants."""
    wanted = np.zeros(1, dtype)
    _call(name, *before, wanted, -1, *after)
    size = max(int(wanted[0].real), 1)
    return _call(name, *before, np.empty(size, dtype), size, *after)


def _get_dtype(a: Any) -> Any:
    require(a.dtype != np.float16, "floats of 32 or 64 bits")
    return a.dtype if kind(a) in "fc" else np.dtype(np.float64)


def _get_real_dtype(a: Any) -> Any:
    return np.finfo(_get_dtype(a)).dtype


def _copy_matrix(a: Any, like: Any = 0.0) -> Any:
    require(a.ndim == 2, "matrices")
    is_complex = kind(a) == "c" or kind(like) == "c"
    return np.array(a, np.complex128 if is_complex else np.float64, order="F")


def _copy_square(a: Any, like: Any = 0.0) -> Any:
    matrix = _copy_matrix(a, like)
    if a.shape[0] != a.shape[1]:
        raise LinAlgError("Last 2 dimensions of the array must be square")
    return matrix


def _name(matrix: Any, real: Any, complex: Any = None) -> Any:
    return "z" + (complex or real) if kind(matrix) == "c" else "d" + real


def _with_pitch(matrix: Any) -> Any:
    return matrix, max(len(matrix), 1)


def _round(result: Any, dtype: Any) -> Any:
    return np.array(result, dtype, order="C")


@implements(np.linalg.solve)
def _solve(a: Any, b: Any) -> Any:
    left, right = np.asarray(a), np.asarray(b)
    if right.ndim == 1:
        return np.linalg.solve(left, right[:, None])[:, 0]
    matrix, x = _copy_square(left, right), _copy_matrix(right, left)
    if len(x) != len(matrix):
        raise ValueError(f"shapes {matrix.shape} and {x.shape} are not aligned")
    pivots = np.empty(len(x), np.int32)
    arguments = *x.shape, *_with_pitch(matrix), pivots, *_with_pitch(x)
    if not _call(_name(x, "gesv"), *arguments):
        raise LinAlgError("Singular matrix")
    return _round(x, np.result_type(_get_dtype(left), _get_dtype(right)))


implements(np.linalg.inv)(
    lambda a: np.linalg.solve(a, np.eye(len(a), dtype=np.asarray(a).dtype))
)


def _find_log_determinant(a: Any) -> Any:
    matrix = _copy_square(a)
    pivots, sign, total = (
        np.empty(len(a), np.int32),
        matrix.dtype.type(1),
        np.float64(0),
    )
    if not _call(_name(matrix, "getrf"), *a.shape, *_with_pitch(matrix), pivots):
        return sign * 0, total - np.inf
    for i, pivot in enumerate(pivots):
        size = np.abs(matrix[i, i])
        unit = matrix[i, i] / size if kind(a) == "c" else -1 if matrix[i, i] < 0 else 1
        sign *= unit if pivot == i + 1 else -unit
        total += np.log(size)
    return sign, total


@implements(np.linalg.slogdet)
def _slogdet(a: Any) -> Any:
    array = np.asarray(a)
    sign, total = _find_log_determinant(array)
    return SlogdetResult(
        sign.astype(_get_dtype(array)), total.astype(_get_real_dtype(array))
    )


@implements(np.linalg.det)
def _det(a: Any) -> Any:
    sign, total = _find_log_determinant(np.asarray(a))
    return (sign * np.exp(total)).astype(_get_dtype(np.asarray(a)))


@implements(np.linalg.cholesky)
def _cholesky(a: Any, /) -> Any:
    matrix = _copy_square(np.asarray(a))
    if not _call(_name(matrix, "potrf"), "L", len(matrix), *_with_pitch(matrix)):
        raise LinAlgError("Matrix is not positive definite")
    return _round(np.tril(matrix), _get_dtype(np.asarray(a)))


def _diagonalise(a: Any, job: Any, triangle: Any) -> Any:
    require(triangle in ("L", "U"), 'the triangles "L" and "U"')
    matrix, n = _copy_square(a), len(a)
    values, wants = np.empty(n), job == "V"
    reals, integers = 1 + 5 * n + 2 * n * n * wants, 3 + 5 * n
    room: Any = np.empty(integers, np.int32), integers
    if kind(a) == "c":
        room = np.empty(reals), reals, *room
    arguments = job, triangle, n, *_with_pitch(matrix), values
    if not _call_with_room(
        _name(matrix, "syevd", "heevd"), matrix.dtype, arguments, room
    ):
        raise LinAlgError("Eigenvalues did not converge")
    return _round(values, _get_real_dtype(a)), matrix


@implements(np.linalg.eigh)
def _eigh(a: Any, UPLO: Any = "L") -> Any:  # noqa: N803
    values, vectors = _diagonalise(np.asarray(a), "V", UPLO)
    return EighResult(values, _round(vectors, _get_dtype(np.asarray(a))))


implements(np.linalg.eigvalsh)(
    lambda a, UPLO="L": _diagonalise(np.asarray(a), "N", UPLO)[0]  # noqa: N803
)


def _decompose(a: Any, job: Any) -> Any:
    matrix = _copy_matrix(a)
    (m, n), least = a.shape, min(a.shape)
    rows, columns = (m, n) if job == "A" else (least, least) if job == "S" else (0, 0)
    u = np.asfortranarray(np.eye(m, rows, dtype=matrix.dtype))
    vh = np.asfortranarray(np.eye(columns, n, dtype=matrix.dtype))
    s = np.empty(least)
    room: Any = (np.empty(8 * least, np.int32),)
    if kind(a) == "c":
        room = np.empty(least * (7 if job == "N" else 5 * max(m, n) + 7)), *room
    arguments = job, m, n, *_with_pitch(matrix), s, *_with_pitch(u), *_with_pitch(vh)
    # LAPACK would print a complaint about a NaN.
    if np.isnan(matrix).any() or not _call_with_room(
        _name(matrix, "gesdd"), matrix.dtype, arguments, room
    ):
        raise LinAlgError("SVD did not converge")
    own = _get_dtype(a)
    return SVDResult(_round(u, own), _round(s, _get_real_dtype(a)), _round(vh, own))


@implements(np.linalg.svd)
def _svd(a: Any, full_matrices: Any = True, compute_uv: Any = True) -> Any:
    if not compute_uv:
        return _decompose(np.asarray(a), "N").S
    if full_matrices:
        return _decompose(np.asarray(a), "A")
    return _decompose(np.asarray(a), "S")


implements(np.linalg.svdvals)(lambda x, /: np.linalg.svd(x, compute_uv=False))


@implements(np.linalg.cond)
def _cond(x: Any) -> Any:
    s = np.linalg.svdvals(x)
    if len(s) == 0:
        raise LinAlgError("cond is not defined on empty arrays")
    return s[0] / s[-1] if s[-1] else s.dtype.type(np.inf)


@implements(np.linalg.qr)
def _qr(a: Any) -> Any:
    matrix = _copy_matrix(np.asarray(a))
    (m, n), least = matrix.shape, min(matrix.shape)
    scales, own = np.empty(least, matrix.dtype), _get_dtype(np.asarray(a))
    both = *_with_pitch(matrix), scales
    _call_with_room(_name(matrix, "geqrf"), matrix.dtype, (m, n, *both), ())
    r = _round(np.triu(matrix[:least]), own)
    name = _name(matrix, "orgqr", "ungqr")
    _call_with_room(name, matrix.dtype, (m, least, least, *both), ())
    return QRResult(_round(matrix[:, :least], own), r)


def _mark_large(s: Any, share: Any) -> Any:
    return s > (s.max() * share if len(s) else 0)


@implements(np.linalg.pinv)
def _pinv(a: Any, rcond: Any = 1e-15) -> Any:
    u, s, vh = _decompose(np.asarray(a), "S")
    inverses = np.where(_mark_large(s, rcond), 1 / s, 0)
    return vh.T.conj() @ (inverses[:, None] * u.T.conj())


@implements(np.linalg.matrix_rank)
def _matrix_rank(A: Any, tol: Any = None) -> Any:  # noqa: N803
    s = np.linalg.svd(A, compute_uv=False)
    share = max(np.shape(A)) * np.finfo(s.dtype).eps
    return np.count_nonzero(_mark_large(s, share) if tol is None else s > tol)


@implements(np.linalg.lstsq)
def _lstsq(a: Any, b: Any, rcond: Any = None) -> Any:
    left, right = np.asarray(a), np.asarray(b)
    if right.ndim == 1:
        columns, *rest = np.linalg.lstsq(left, right[:, None], rcond)
        return (columns[:, 0], *rest)
    matrix, wanted = _copy_matrix(left, right), _copy_matrix(right, left)
    if len(wanted) != len(matrix):
        raise LinAlgError("Incompatible dimensions")
    u, s, vh = _decompose(matrix, "S")
    share = np.finfo(np.float64).eps * max(matrix.shape) if rcond is None else rcond
    is_large = _mark_large(s, share if share >= 0 else np.finfo(np.float64).eps)
    x = vh.T.conj() @ (np.where(is_large, 1 / s, 0)[:, None] * (u.T.conj() @ wanted))
    rank, own = (
        np.count_nonzero(is_large),
        np.result_type(_get_dtype(left), _get_dtype(right)),
    )
    has_residuals = rank == len(x) and len(matrix) > len(x)
    residuals = np.sum(np.abs(wanted - matrix @ x) ** 2, 0)[
        : x.shape[1] * int(has_residuals)
    ]
    real = np.finfo(own).dtype
    return _round(x, own), _round(residuals, real), np.int32(rank), _round(s, real)


@implements(np.linalg.matrix_power)
def _matrix_power(a: Any, n: Any) -> Any:
    array = np.asarray(a)
    require(array.ndim == 2, "matrices")
    if array.shape[0] != array.shape[1]:
        raise LinAlgError("Last 2 dimensions of the array must be square")
    square = array.copy()
    if n < 0:
        if kind(array) not in "fc":
            raise ValueError("in a kernel, a negative power needs a matrix of floats")
        square = np.linalg.inv(array)
    result, bits = np.eye(len(array), dtype=array.dtype), abs(int(n))
    is_first = True
    while bits:
        if bits & 1:
            result, is_first = square if is_first else result @ square, False
        bits >>= 1
        if bits:
            square = square @ square
    return result
