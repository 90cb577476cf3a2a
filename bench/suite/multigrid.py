"""Multigrid beside BoomerAMG and PyAMG, and the memory that it takes."""

import os
from collections.abc import Iterator
from functools import partial
from typing import Any

import kryla
import numpy as np

from . import elliptic, matrices
from .device import beside_cuda
from .machine import Machine, cores, json_lines, split_case
from .records import Row

TOLERANCE, MOST_ITERATIONS = 1e-8, 100


def beside_boomeramg(machine: Machine, cases: list[str]) -> Iterator[Row]:
    rows = list(beside_cuda(machine, cases))
    results = []
    if machine.with_peers:
        # Ranks must be allowed on hardware threads, as PoCL's threads are, and in containers.
        os.environ |= {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
        os.environ |= {"OMPI_MCA_rmaps_base_oversubscribe": "1", "OMP_NUM_THREADS": "1"}
        subjects = [split_case(row.case)[1] for row in rows]
        done = machine.run(
            "mpirun", "-n", str(cores()), machine.build / "kryla_boomeramg", *subjects
        )
        results = [result for result in json_lines(done.stdout) if result["converged"]]
    for index, row in enumerate(rows):
        if tried := [result for result in results if result["matrix"] == index]:
            best = min(tried, key=lambda result: result["seconds"])
            machine.note_version("hypre", best["version"])
            row.peer = "BoomerAMG, aggressive" if best["aggressive"] else "BoomerAMG"
            row.peer_seconds = best["seconds"]
            row.expect_lead(1)
        yield row


def memory(machine: Machine, cases: list[str]) -> Iterator[Row]:
    for case in cases:
        _, subject, variant = split_case(case)
        context = kryla.Context()  # the peak counts from its start
        A = kryla.Matrix(subject, context)
        before, info = context.statistics()["memory_in_use"], A.info()
        solver = kryla.Solver(A, precond="amg", solves=variant or "one")
        used, size = context.statistics(), 12 * info["nnz"] + 4 * info["rows"]
        row = Row(case)
        for name, key, most in (("In use", "memory_in_use", 4), ("Peak", "memory_peak", 7)):
            ratio = (used[key] - before) / size
            row.facts[name] = f"{ratio:.1f}"
            row.expect(ratio <= most, f"{name.lower()} {most}× the memory of CSR")
        if not solver.solve(np.ones(info["rows"]))[1].converged:
            row.failure = "it did not converge"
        yield row


def pyamg_iterations(hierarchy: Any, A: Any, method: str) -> str:
    b = np.ones(A.shape[0])
    history: list[float] = []
    x = hierarchy.solve(b, tol=TOLERANCE, maxiter=MOST_ITERATIONS, accel=method, residuals=history)
    residual = np.linalg.norm(b - A @ x) / np.linalg.norm(b)
    return str(len(history) - 1) if residual < 2 * TOLERANCE else f"over {MOST_ITERATIONS}"


def iterations(machine: Machine, cases: list[str]) -> Iterator[Row]:
    import pyamg

    machine.note_version("PyAMG", pyamg.__version__)
    for case in cases:
        subject = split_case(case)[1]
        A, motions = matrices.read(subject), None
        if subject.startswith("elasticity"):
            A, motions = A.tobsr((3, 3)), elliptic.rigid_motions(matrices.size_of(subject))
        on_device, row = kryla.Matrix(A), Row(case, facts={"Rows": f"{A.shape[0]:,}"})
        if motions is not None:
            on_device.set_near_null(motions)
        for name, solves in (("Default", "one"), ("`solves=many`", "many")):
            report = kryla.solve(on_device, np.ones(A.shape[0]), precond="amg", solves=solves)[1]
            row.facts[name] = str(report.iterations) if report.converged else "fails"
        count = partial(pyamg_iterations, A=A, method=report.solver)
        symmetry = "hermitian" if report.solver == "cg" else "nonsymmetric"
        smoothed = pyamg.smoothed_aggregation_solver(A, motions, symmetry=symmetry)
        row.facts["PyAMG smoothed"] = count(smoothed)
        if motions is None:
            row.facts["PyAMG Ruge-Stüben"] = count(pyamg.ruge_stuben_solver(A))
        yield row
