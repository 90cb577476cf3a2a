"""How far rounding alone moves the count of BiCGStab with an incomplete factorisation. Kryla and a
SciPy model that shares no code with it solve for right-hand sides that differ by 1e-15.

Usage: rounding.py MATRIX RHS|ones ilu0|dilu natural|color SAMPLES TOLERANCE..."""

import sys
from collections.abc import Callable
from typing import Any

import kryla
import numpy as np
import scipy.io
import scipy.sparse
import scipy.sparse.linalg

Rows = list[dict[int, Any]]


def block_rows(path: str, block: int) -> Rows:
    """Stored zeros stay in the pattern."""
    A = scipy.io.mmread(path).tocsr().tobsr((block, block))
    return [
        dict(zip(A.indices[begin:end].tolist(), A.data[begin:end], strict=True))
        for begin, end in zip(A.indptr, A.indptr[1:], strict=False)
    ]


def greedy_order(rows: Rows) -> Any:
    colors: list[int] = []
    for i, row in enumerate(rows):
        taken = {colors[j] for j in row if j < i}
        colors.append(min(set(range(len(taken) + 1)) - taken))
    return np.argsort(colors, kind="stable")


def triangle_solver(entries: list[tuple[int, int, Any]], block: int) -> Any:
    """Solves with the identity plus these blocks."""
    i, j, values = zip(*entries, strict=True)
    size = max(*i, *j) + 1
    starts = np.searchsorted(i, np.arange(size + 1))
    T = scipy.sparse.bsr_matrix((np.array(values), j, starts), shape=(size * block,) * 2)
    return scipy.sparse.linalg.splu(T.tocsc(), "NATURAL", diag_pivot_thresh=0).solve


def factorise(given: Rows, order: Any, block: int, fills: bool) -> Callable[[Any], Any]:
    place = np.argsort(order).tolist()
    rows = [dict(sorted((place[j], a) for j, a in given[i].items())) for i in order]
    inverses: list[Any] = []
    lower, upper, one = [], [], np.eye(block)
    for i, row in enumerate(rows):
        for k in (k for k in row if k < i):
            factor = row[k] @ inverses[k]
            lower.append((i, k, factor))
            for j in row.keys() & rows[k].keys():
                if j > k and (fills or j == i):
                    row[j] = row[j] - factor @ rows[k][j]
        inverses.append(np.linalg.inv(row[i]))
        lower.append((i, i, one))
        upper += [(i, i, one)] + [(i, j, inverses[i] @ a) for j, a in row.items() if j > i]
    forward, backward = triangle_solver(lower, block), triangle_solver(upper, block)
    D = np.array(inverses)

    def apply(b: Any) -> Any:
        y = forward(b.reshape(-1, block)[order].ravel()).reshape(-1, block)
        return backward(np.einsum("ijk,ik->ij", D, y).ravel()).reshape(-1, block)[place].ravel()

    return apply


def bicgstab_norms(A: Any, M: Callable[[Any], Any], b: Any, tolerance: float) -> list[float]:
    """The smaller relative residual of the two halves of each step."""
    r, p, v = b, 0 * b, 0 * b
    rho = alpha = omega = 1.0
    norms: list[float] = []
    while len(norms) < 2000 and min(norms, default=1) > tolerance:
        rho, old_rho = b @ r, rho
        p = r + rho / old_rho * alpha / omega * (p - omega * v)
        v = A @ M(p)
        alpha = rho / (b @ v)
        s = r - alpha * v
        t = A @ M(s)
        omega = t @ s / (t @ t)
        r = s - omega * t
        norms.append(float(min(np.linalg.norm(s), np.linalg.norm(r)) / np.linalg.norm(b)))
    return norms


def spread(counts: list[int]) -> str:
    return f"{counts[0]} ({min(counts)}, {np.median(counts):.0f}, {max(counts)})"


def main(path: str, rhs: str, precond: str, ordering: str, samples: str, *tolerances: str) -> None:
    K, A = kryla.Matrix(path), scipy.io.mmread(path).tocsr()
    block = K.info()["block"]
    b = A @ np.ones(A.shape[0]) if rhs == "ones" else scipy.io.mmread(rhs).ravel()
    noise = np.random.default_rng(1).uniform(-1e-15, 1e-15, (int(samples) - 1, len(b)))
    sides = [b, *(b * (1 + noise))]
    rows = block_rows(path, block)
    order = greedy_order(rows) if ordering == "color" else np.arange(len(rows))
    M = factorise(rows, order, block, precond == "ilu0")
    runs = [bicgstab_norms(A, M, side, min(map(float, tolerances))) for side in sides]
    solver = kryla.Solver(K, solver="bicgstab", precond=precond, ordering=ordering)
    for tolerance in map(float, tolerances):
        solver.set(tol=tolerance)
        ours = [solver.solve(side)[1].iterations for side in sides]
        model = [int(np.argmax(np.array(norms) <= tolerance)) + 1 for norms in runs]
        print(f"to {tolerance:g}, as given (least, median, most): ", end="")
        print(f"Kryla {spread(ours)}, SciPy {spread(model)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
