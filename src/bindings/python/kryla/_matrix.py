"""Sparse matrices on the device."""

import os
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike

from . import c
from ._context import Context, context_for
from ._library import TYPES, Array, InputError, as_array, as_dict, c_string, library, option_string
from ._operator import Operator
from ._vector import Vector


@dataclass
class Arrays:
    """A SciPy matrix as the library takes it. `block` is 0 for triplets."""

    shape: tuple[int, int]
    block: int
    rows: Array
    cols: Array
    values: Array

    def has_pattern_of(self, other: "Arrays") -> bool:
        return (
            (self.shape, self.block) == (other.shape, other.block)
            and np.array_equal(self.rows, other.rows)
            and np.array_equal(self.cols, other.cols)
        )


def as_sparse(A: Any) -> Any:
    if not scipy.sparse.issparse(A):
        if hasattr(A, "matvec"):
            raise InputError("an operator without entries cannot become a kryla.Matrix")
        A = as_array(A, "the matrix")
    if A.ndim != 2:
        raise InputError(f"a matrix must have two dimensions, not {A.ndim}", c.KRYLA_BAD_SIZE)
    if isinstance(A, np.ndarray):
        return scipy.sparse.csr_matrix(A)
    is_native = A.format in ("csr", "csc", "coo") or (
        A.format == "bsr" and A.blocksize[0] == A.blocksize[1]
    )
    return A if is_native else A.tocsr()


def arrays_of(given: Any) -> Arrays:
    A = as_sparse(given)
    unit = A.blocksize[0] if A.format == "bsr" else 1
    if A.format == "coo":
        block, rows, cols, count = 0, A.row, A.col, len(A.data)
        is_whole = len(rows) == len(cols) == count
    else:
        block, rows, cols = unit, A.indptr, A.indices
        count = int(rows[-1]) if len(rows) else -1
        is_whole = len(rows) == A.shape[A.format == "csc"] // unit + 1 and rows[0] == 0
        is_whole = is_whole and 0 <= count <= min(len(cols), len(A.data))
    if not is_whole or rows.dtype.kind not in "iu" or cols.dtype.kind not in "iu":
        raise InputError(f"the arrays of this {A.format} matrix do not fit together")
    if A.format == "csc":
        block, rows, cols = 0, cols[:count], A.tocoo(copy=False).col
    index_type = np.int32 if rows.dtype == cols.dtype == np.int32 else np.int64
    rows, cols = (np.require(part, index_type, ["C", "A"]) for part in (rows, cols[:count]))
    return Arrays(A.shape, block, rows, cols, as_array(A.data[:count].reshape(-1), "the matrix"))


class Matrix(Operator):
    """A copy on the device of a SciPy sparse matrix, a dense array, a file or a model problem."""

    _pattern: Arrays | None = None

    def __init__(self, A: Any, context: Context | None = None, **options: Any) -> None:
        if arrays := self._load(A, context_for(options, context), options):
            # SciPy sorts indices in place, so only a copy tells the order that they came in.
            rows, cols = arrays.rows.copy(), arrays.cols.copy()
            self._pattern = replace(arrays, rows=rows, cols=cols, values=np.empty(0))

    @classmethod
    def _without_updates(cls, A: Any, context: Context, options: dict[str, Any]) -> "Matrix":
        matrix = cls.__new__(cls)
        matrix._load(A, context, options)
        return matrix

    def _load(self, A: Any, context: Context, options: dict[str, Any]) -> Arrays | None:
        super().__init__(context)
        precision = options.get("precision") or context.options.get("precision")
        self._rounds = str(precision).lower() == "single"
        string = option_string(options)
        if isinstance(A, str | os.PathLike):
            self._create(library.kryla_matrix_load, context, c_string(A, "the path"), string)
            return None
        given = arrays_of(A)
        addresses = [part.ctypes.data for part in (given.rows, given.cols, given.values)]
        index_type = c.KRYLA_INT32 if given.rows.dtype == np.int32 else c.KRYLA_INT64
        types = TYPES[given.values.dtype], index_type
        if given.block:
            sizes = [size // given.block for size in given.shape]
            csr = c.kryla_csr(*sizes, *addresses, *types, block=given.block)
            self._create(library.kryla_matrix_from_csr, context, csr, string)
        else:
            triplets = c.kryla_triplets(*given.shape, len(given.values), *addresses, *types)
            self._create(library.kryla_matrix_from_triplets, context, triplets, string)
        return given

    def info(self) -> dict[str, Any]:
        """Size, structure and storage, with the keys of kryla_matrix_info."""
        info = c.kryla_matrix_info()
        self.context.call(library.kryla_matrix_describe, self, info)
        return as_dict(info)

    def update(self, A: Any) -> None:
        """Takes the values of A, whose format and index arrays must be those of the first one.

        Solvers and preconditioners follow without analysing the pattern again.
        """
        given = arrays_of(A)
        if self._pattern is None or not given.has_pattern_of(self._pattern):
            raise InputError(
                "the matrix was not made from arrays with this format, pattern and order of entries"
            )
        values = given.values
        arguments = TYPES[values.dtype], len(values), values.ctypes.data
        self.context.call(library.kryla_matrix_update_typed, self, *arguments)

    def to_scipy(self) -> Any:
        """A copy on the host, as a csr_array."""
        nnz = self.info()["nnz"]
        starts, cols = np.empty(self.shape[0] + 1, np.int32), np.empty(nnz, np.int32)
        values = np.empty(nnz, self.dtype)
        addresses = [part.ctypes.data for part in (starts, cols, values)]
        self.context.call(library.kryla_matrix_read, self, *addresses)
        return scipy.sparse.csr_array((values, cols, starts), shape=self.shape)

    def set_near_null(self, vectors: ArrayLike) -> None:
        """Columns that the matrix nearly annihilates, such as rigid motions, for precond="amg"."""
        on_device = Vector(vectors, self.context)
        self.context.call(library.kryla_matrix_set_near_null, self, on_device)

    def set_pressure_weights(self, weights: ArrayLike) -> None:
        """The weight of each row in its cell's pressure equation, for precond="cpr"."""
        on_device = Vector(weights, self.context)
        self.context.call(library.kryla_matrix_set_pressure_weights, self, on_device)

    def __matmul__(self, x: Any) -> Any:
        """As for any operator; a sparse matrix gives their product, on the device."""
        if scipy.sparse.issparse(x):
            x = Matrix._without_updates(x, self.context, {})
        if not isinstance(x, Matrix):
            return super().__matmul__(x)
        product = Matrix.__new__(Matrix)
        Operator.__init__(product, self.context)
        product._rounds = self._rounds
        product._create(library.kryla_matrix_multiply, self, c.KRYLA_PLAIN, x, b"")
        return product
