"""Matrices beyond the models. A subject KIND:SIZE is made here, or is a model of Kryla."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import kryla
import numpy as np
import scipy.io
import scipy.sparse as sp
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.spatial import cKDTree

from . import elliptic
from .machine import Machine

# Several at once might not fit a device.
HUGE = {"poisson7:256", "poisson27:199", "rough7:256", "rough7:369"}


def seeded() -> np.random.Generator:
    return np.random.default_rng(1)


def scrambled(points: int) -> Any:
    """A definite graph Laplacian on random points in a cube, each tied to its 10 nearest."""
    random = seeded()
    places = random.random((points, 3))
    nearest = cKDTree(places).query(places, 11, workers=-1)[1][:, 1:].ravel()
    rows = np.repeat(np.arange(points), 10)
    ties = sp.csr_matrix((random.random(rows.size), (rows, nearest)), shape=(points, points))
    ties = ties + ties.T
    return (sp.diags(ties @ np.ones(points) + 2e-3 * random.random(points)) - ties).tocsr()


def mesh(points: int) -> Any:
    matrix = scrambled(points)
    order = reverse_cuthill_mckee(matrix, symmetric_mode=True)
    return matrix[order][:, order]


def complex_mesh(points: int) -> Any:
    matrix = mesh(points).astype(complex)
    matrix.data *= np.exp(0.05j * seeded().random(matrix.nnz))
    return matrix


def block_mesh(block: int, points: int) -> Any:
    pattern = mesh(points)
    pattern.sort_indices()
    blocks = np.identity(block) + 0.1 * seeded().random((pattern.nnz, block, block))
    return sp.bsr_matrix((pattern.data[:, None, None] * blocks, pattern.indices, pattern.indptr))


def power_law(size: int) -> Any:
    random = seeded()
    lengths = np.minimum(2 + 3 * random.pareto(1.3, size), size / 4).astype(int)
    rows = np.repeat(np.arange(size), lengths)
    columns = (size * random.random(rows.size) ** 3).astype(int)
    return sp.csr_matrix((random.random(rows.size), (rows, columns)), shape=(size, size))


def long_rows(size: int) -> Any:
    random, rows = seeded(), np.repeat(np.arange(size), 250)
    columns = (rows + random.integers(0, 5000, rows.size)) % size
    return sp.csr_matrix((random.random(rows.size), (rows, columns)), shape=(size, size))


def splines(order: int, count: int) -> Any:
    """Complex symmetric, with the pattern of two electrons in `count` B-splines."""
    reach = range(-order, order + 1)
    band = sp.diags([1.0] * len(reach), reach, shape=(count, count))
    upper = sp.triu(sp.kron(band, band, "csr"), format="csr").astype(complex)
    upper.data = seeded().random(2 * upper.nnz).view(complex)
    return upper + upper.T


MAKERS: dict[str, Callable[[int], Any]] = {
    "mesh": mesh,
    "scrambled": scrambled,
    "complex": complex_mesh,
    "powerlaw": power_law,
    "longrows": long_rows,
    **{f"blocks{block}": partial(block_mesh, block) for block in range(2, 9)},
    **{f"spline{order}": partial(splines, order) for order in (3, 8)},
    "anisotropic": elliptic.anisotropic,
    "rotated": elliptic.rotated,
    "layered": elliptic.layered,
    "convective": elliptic.convective,
    "triangles": elliptic.triangles,
    "elasticity": elliptic.elasticity,
}


def is_file(subject: str) -> bool:
    return subject.partition(":")[0] in MAKERS or subject == "nornefield"


def size_of(subject: str) -> int:
    return int(subject.partition(":")[2] or 0)


def call(function: Any, *arguments: Any) -> None:
    error = kryla.c.kryla_error()
    if function(*arguments, error):
        raise RuntimeError(error.message.decode())


def save(path: Path, matrix: Any) -> None:
    """As Matrix Market; a BSR matrix keeps its block size."""
    matrix = matrix if matrix.format == "bsr" else matrix.tocsr()
    matrix.sort_indices()
    block = matrix.blocksize[0] if matrix.format == "bsr" else 1
    kinds = [np.int32, np.int32, matrix.dtype]
    arrays = [*map(np.ascontiguousarray, (matrix.indptr, matrix.indices, matrix.data), kinds)]
    csr = kryla.c.kryla_csr(
        *(size // block for size in matrix.shape),
        *(array.ctypes.data for array in arrays),
        kryla.c.KRYLA_C128 if matrix.dtype.kind == "c" else kryla.c.KRYLA_F64,
        kryla.c.KRYLA_INT32,
        block=block,
    )
    call(kryla.library.kryla_csr_write, csr, bytes(path))


def write(machine: Machine, subject: str) -> None:
    if subject == "nornefield" and machine.data:
        matrix = sp.load_npz(machine.data / "nornefield_matrix.npz")
        load = np.load(machine.data / "nornefield_rhs.npy").reshape(-1, 1)
        scipy.io.mmwrite(machine.folder / "nornefield_rhs.mtx", load)
    else:
        matrix = MAKERS[subject.partition(":")[0]](size_of(subject))
    save(machine.folder / subject, matrix)


def read(subject: str) -> Any:
    return sp.csr_matrix(kryla.Matrix(subject, format="csr").to_scipy())
