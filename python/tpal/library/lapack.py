"""`np.linalg`'s factorisations, by SciPy's LAPACK.

As in NumPy, they are computed in double precision.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.linalg import LinAlgError
from numpy.linalg._linalg import (
    EighResult,
    EigResult,
    QRResult,
    SlogdetResult,
    SVDResult,
)

from tpal.library.define import implements
from tpal.library.machine import kind, require
from tpal.library.routines import (
    call,
    call_with_room,
    copy_matrix,
    copy_square,
    get_real_dtype,
    get_result_dtype,
    name_routine,
    round_to,
    with_pitch,
)


def _solve_in_place(matrix: Any, x: Any) -> Any:
    pivots = np.empty(len(x), np.int32)
    return call(
        name_routine(x, "gesv"), *x.shape, *with_pitch(matrix), pivots, *with_pitch(x)
    )


@implements(np.linalg.solve)
def _solve(a: Any, b: Any) -> Any:
    left, right = np.asarray(a), np.asarray(b)
    if right.ndim == 1:
        return np.linalg.solve(left, right[:, None])[:, 0]
    matrix, x = copy_square(left, right), copy_matrix(right, left)
    if len(x) != len(matrix):
        raise ValueError(f"shapes {matrix.shape} and {x.shape} are not aligned")
    if not _solve_in_place(matrix, x):
        raise LinAlgError("Singular matrix")
    return round_to(x, np.result_type(get_result_dtype(left), get_result_dtype(right)))


implements(np.linalg.inv)(
    lambda a: np.linalg.solve(a, np.eye(len(a), dtype=np.asarray(a).dtype))
)


def _find_log_determinant(a: Any) -> Any:
    matrix = copy_square(a)
    pivots, sign, total = (
        np.empty(len(a), np.int32),
        matrix.dtype.type(1),
        np.float64(0),
    )
    if not call(name_routine(matrix, "getrf"), *a.shape, *with_pitch(matrix), pivots):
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
        sign.astype(get_result_dtype(array)), total.astype(get_real_dtype(array))
    )


@implements(np.linalg.det)
def _det(a: Any) -> Any:
    sign, total = _find_log_determinant(np.asarray(a))
    return (sign * np.exp(total)).astype(get_result_dtype(np.asarray(a)))


@implements(np.linalg.cholesky)
def _cholesky(a: Any, /) -> Any:
    matrix = copy_square(np.asarray(a))
    if not call(name_routine(matrix, "potrf"), "L", len(matrix), *with_pitch(matrix)):
        raise LinAlgError("Matrix is not positive definite")
    return round_to(np.tril(matrix), get_result_dtype(np.asarray(a)))


def _diagonalise(a: Any, job: Any, triangle: Any) -> Any:
    require(triangle in ("L", "U"), 'the triangles "L" and "U"', "pass one of those")
    matrix, n = copy_square(a), len(a)
    values, wants = np.empty(n), job == "V"
    reals, integers = 1 + 5 * n + 2 * n * n * wants, 3 + 5 * n
    room: Any = np.empty(integers, np.int32), integers
    if kind(a) == "c":
        room = np.empty(reals), reals, *room
    arguments = job, triangle, n, *with_pitch(matrix), values
    if not call_with_room(
        name_routine(matrix, "syevd", "heevd"), matrix.dtype, arguments, room
    ):
        raise LinAlgError("Eigenvalues did not converge")
    return round_to(values, get_real_dtype(a)), matrix


@implements(np.linalg.eigh)
def _eigh(a: Any, UPLO: Any = "L") -> Any:  # noqa: N803
    values, vectors = _diagonalise(np.asarray(a), "V", UPLO)
    return EighResult(values, round_to(vectors, get_result_dtype(np.asarray(a))))


implements(np.linalg.eigvalsh)(
    lambda a, UPLO="L": _diagonalise(np.asarray(a), "N", UPLO)[0]  # noqa: N803
)


def _find_eigenpairs(a: Any, job: Any) -> Any:
    matrix, n = copy_square(a), len(a)
    if not np.isfinite(matrix).all():
        raise LinAlgError("Array must not contain infs or NaNs")
    values, imaginary = np.empty(n, matrix.dtype), np.zeros(n)
    vectors = np.empty((n, n if job == "V" else 1), matrix.dtype, "F")
    results: Any = (values,) if kind(a) == "c" else (values, imaginary)
    unused = np.empty(1, matrix.dtype), 1
    arguments = (
        "N",
        job,
        n,
        *with_pitch(matrix),
        *results,
        *unused,
        *with_pitch(vectors),
    )
    room: Any = (np.empty(2 * n),) if kind(a) == "c" else ()
    if not call_with_room(name_routine(matrix, "geev"), matrix.dtype, arguments, room):
        raise LinAlgError("Eigenvalues did not converge")
    if imaginary.any():
        raise ValueError(
            "in a kernel, real input must give real eigenvalues or roots; "
            "convert it with `.astype(complex)`"
        )
    own = get_result_dtype(a)
    return EigResult(round_to(values, own), round_to(vectors, own))


implements(np.linalg.eig)(lambda a: _find_eigenpairs(np.asarray(a), "V"))
implements(np.linalg.eigvals)(lambda a: _find_eigenpairs(np.asarray(a), "N")[0])


def _decompose(a: Any, job: Any) -> Any:
    matrix = copy_matrix(a)
    (m, n), least = a.shape, min(a.shape)
    rows, columns = (m, n) if job == "A" else (least, least) if job == "S" else (0, 0)
    u = np.asfortranarray(np.eye(m, rows, dtype=matrix.dtype))
    vh = np.asfortranarray(np.eye(columns, n, dtype=matrix.dtype))
    s = np.empty(least)
    room: Any = (np.empty(8 * least, np.int32),)
    if kind(a) == "c":
        room = np.empty(least * (7 if job == "N" else 5 * max(m, n) + 7)), *room
    arguments = job, m, n, *with_pitch(matrix), s, *with_pitch(u), *with_pitch(vh)
    # LAPACK would print a complaint about a NaN.
    if np.isnan(matrix).any() or not call_with_room(
        name_routine(matrix, "gesdd"), matrix.dtype, arguments, room
    ):
        raise LinAlgError("SVD did not converge")
    own = get_result_dtype(a)
    return SVDResult(
        round_to(u, own), round_to(s, get_real_dtype(a)), round_to(vh, own)
    )


@implements(np.linalg.svd)
def _svd(a: Any, full_matrices: Any = True, compute_uv: Any = True) -> Any:
    if not compute_uv:
        return _decompose(np.asarray(a), "N").S
    if full_matrices:
        return _decompose(np.asarray(a), "A")
    return _decompose(np.asarray(a), "S")


implements(np.linalg.svdvals)(lambda x, /: np.linalg.svd(x, compute_uv=False))


@implements(np.linalg.cond)
def _cond(x: Any, p: Any = None) -> Any:
    a = np.asarray(x)
    own = get_real_dtype(a)
    if a.size == 0:
        raise LinAlgError("cond is not defined on empty arrays")
    if p is None or p == 2 or p == -2:
        s = np.linalg.svdvals(a)
        ratio = s[-1] / s[0] if p == -2 else s[0] / s[-1]
    else:
        matrix = copy_square(a)
        inverse = np.asfortranarray(np.eye(len(a), dtype=matrix.dtype))
        size = np.linalg.norm(a, p)
        is_regular = _solve_in_place(matrix, inverse)
        ratio = own.type(size * np.linalg.norm(inverse, p) if is_regular else np.nan)
    return own.type(np.inf) if np.isnan(ratio) and not np.isnan(a).any() else ratio


@implements(np.linalg.qr)
def _qr(a: Any) -> Any:
    matrix = copy_matrix(np.asarray(a))
    (m, n), least = matrix.shape, min(matrix.shape)
    scales, own = np.empty(least, matrix.dtype), get_result_dtype(np.asarray(a))
    both = *with_pitch(matrix), scales
    call_with_room(name_routine(matrix, "geqrf"), matrix.dtype, (m, n, *both), ())
    r = round_to(np.triu(matrix[:least]), own)
    name = name_routine(matrix, "orgqr", "ungqr")
    call_with_room(name, matrix.dtype, (m, least, least, *both), ())
    return QRResult(round_to(matrix[:, :least], own), r)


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
    matrix, wanted = copy_matrix(left, right), copy_matrix(right, left)
    if len(wanted) != len(matrix):
        raise LinAlgError("Incompatible dimensions")
    u, s, vh = _decompose(matrix, "S")
    share = np.finfo(np.float64).eps * max(matrix.shape) if rcond is None else rcond
    is_large = _mark_large(s, share if share >= 0 else np.finfo(np.float64).eps)
    x = vh.T.conj() @ (np.where(is_large, 1 / s, 0)[:, None] * (u.T.conj() @ wanted))
    rank, own = (
        np.count_nonzero(is_large),
        np.result_type(get_result_dtype(left), get_result_dtype(right)),
    )
    has_residuals = rank == len(x) and len(matrix) > len(x)
    residuals = np.sum(np.abs(wanted - matrix @ x) ** 2, 0)[
        : x.shape[1] * int(has_residuals)
    ]
    real = np.finfo(own).dtype
    return (
        round_to(x, own),
        round_to(residuals, real),
        np.int32(rank),
        round_to(s, real),
    )


@implements(np.linalg.matrix_power)
def _matrix_power(a: Any, n: Any) -> Any:
    array = np.asarray(a)
    require(array.ndim == 2, "matrices", "take each matrix of a stack in a `prange`")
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
