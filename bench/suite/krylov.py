"""Solves from Python, beside SciPy and CuPy: from a NumPy b to a NumPy x.

A case is METHOD/SUBJECT. Its variant "new" starts from a SciPy matrix at each call; otherwise the
matrix is in place and the solver is set up."""

import inspect
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import kryla
import numpy as np
import scipy
import scipy.sparse.linalg

from . import matrices
from .machine import Machine, split_case
from .records import Row

RESTART, TOLERANCE = 20, 1e-8
Solve = Callable[[], Any]


@dataclass
class Contest:
    method: str
    A: Any
    b: Any
    is_new: bool
    tolerance: float
    steps: int

    def residual(self, x: Any) -> float:
        return float(np.linalg.norm(self.b - self.A @ x) / np.linalg.norm(self.b))

    def kryla_solve(self) -> Solve:
        options: dict[str, Any] = {"solver": self.method, "precond": "none", "restart": RESTART}
        options |= {"tol": self.tolerance, "maxit": self.steps}
        if self.is_new:
            return partial(kryla.solve, self.A, self.b, **{} if self.method == "auto" else options)
        return partial(kryla.Solver(self.A, **options).solve, self.b)

    def peer_solver(self, library: Any, method: str) -> Callable[..., Any]:
        function = getattr(library, method)
        known = inspect.signature(function).parameters
        # The test of their MINRES is looser, so it takes as many steps as Kryla's.
        tolerance = 1e-30 if method == "minres" else max(self.tolerance, 1e-30)
        settings = {"rtol" if "rtol" in known else "tol": tolerance, "atol": 0.0}
        in_cycles = method == "gmres" and library is scipy.sparse.linalg
        settings |= {"restart": RESTART, "maxiter": self.steps // (RESTART if in_cycles else 1)}
        return partial(function, **{name: v for name, v in settings.items() if name in known})


Peers = Callable[[Machine, Contest], dict[str, Solve]]


def scipy_peers(machine: Machine, c: Contest) -> dict[str, Solve]:
    machine.note_version("SciPy", scipy.__version__)
    if c.method == "auto":
        method = "bicgstab" if (c.A != c.A.T).nnz else "cg"
        solve = c.peer_solver(scipy.sparse.linalg, method)
        return {
            "SciPy spsolve": lambda: scipy.sparse.linalg.spsolve(c.A, c.b),
            f"SciPy {method}, Jacobi": lambda: solve(
                c.A, c.b, M=scipy.sparse.diags(1 / c.A.diagonal())
            )[0],
        }
    solve, entries = c.peer_solver(scipy.sparse.linalg, c.method), c.A.tocoo()
    peers = {"SciPy CSR": lambda: solve(c.A, c.b)[0]}
    if not c.is_new and np.unique(entries.col - entries.row).size < 30:
        diagonals = c.A.todia()
        peers["SciPy DIA"] = lambda: solve(diagonals, c.b)[0]
    return peers


def cupy_peers(machine: Machine, c: Contest) -> dict[str, Solve]:
    if machine.device["type"] != "gpu":
        return {}
    import cupy
    import cupyx.scipy.sparse.linalg

    machine.note_version("CuPy", cupy.__version__)
    upload = partial(cupyx.scipy.sparse.csr_matrix, c.A)
    solve, A = c.peer_solver(cupyx.scipy.sparse.linalg, c.method), upload()
    return {"CuPy": lambda: solve(upload() if c.is_new else A, cupy.asarray(c.b))[0].get()}


def run_contest(machine: Machine, case: str, c: Contest, peers: Peers) -> Row:
    row = Row(case)
    row.seconds, (x, report) = machine.time(c.kryla_solve())
    residual = c.residual(x)
    row.facts["Iterations"] = str(report.iterations)
    if residual > 1.01 * c.tolerance if c.tolerance else report.iterations != c.steps:
        row.failure = f"it ended after {report.iterations} iterations, at {residual:.1e}"
    if c.method == "minres":
        c.steps = report.iterations
    for name, solve in peers(machine, c).items():
        seconds, x = machine.time(solve)
        theirs, slack = c.residual(x), 30 if c.method == "bicgstab" else 1.5  # it is erratic
        if not c.tolerance and not residual <= slack * theirs:
            row.failure = f"its residual is {residual:.1e}, and that of {name} {theirs:.1e}"
        is_right = theirs <= 30 * max(residual, c.tolerance) or not c.tolerance
        if is_right and seconds < (row.peer_seconds or np.inf):
            row.peer, row.peer_seconds = name, seconds
    return row


def contests(machine: Machine, cases: list[str], peers: Peers, steps: int) -> Iterator[Row]:
    """With no `steps`, each solve goes on to the tolerance."""
    warnings.simplefilter("ignore", kryla.ConvergenceWarning)
    read = cache(matrices.read)
    for case in cases:
        method, subject, variant = split_case(case)
        A, limits = read(subject), (0.0, steps) if steps else (TOLERANCE, 10000)
        b = matrices.seeded().random(A.shape[0]).astype(A.dtype)
        yield run_contest(machine, case, Contest(method, A, b, variant == "new", *limits), peers)


def beside_cupy(machine: Machine, cases: list[str]) -> Iterator[Row]:
    return contests(machine, cases, cupy_peers, 100)


def small_beside_scipy(machine: Machine, cases: list[str]) -> Iterator[Row]:
    for row in contests(machine, cases, scipy_peers, 0):
        row.expect_lead(1)
        yield row


def steps_beside_scipy(machine: Machine, cases: list[str]) -> Iterator[Row]:
    for row in contests(machine, cases, scipy_peers, 40):
        row.expect_lead(2)
        yield row
