"""The same work through Fortran, Python and PETSc, and as one rank of a team."""

import math
import re
import timeit
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import kryla
import numpy as np

from .machine import Machine, json_lines, split_case
from .records import Row

REPEATS = 15
Calls = dict[str, tuple[float, float]]  # the best seconds, and the 1-norm of the result


def compiled_calls(machine: Machine, language: str, subject: str) -> Calls:
    lines = machine.run(f"kryla_calls_{language}", subject, str(REPEATS)).stdout.splitlines()
    return {name: (float(best), float(norm)) for name, best, norm in map(str.split, lines)}


def python_calls(subject: str) -> Calls:
    """Those of languages/calls.c."""
    warnings.simplefilter("ignore", kryla.ConvergenceWarning)
    A = kryla.Matrix(subject)
    b = np.arange(A.shape[0]) % 7.0
    device_b = kryla.Vector(b)

    def on_device() -> kryla.Vector:
        x = A @ device_b
        A.context.finish()
        return x

    def time(call: Callable[[], Any], repeats: int) -> tuple[float, float]:
        norm = np.abs(np.asarray(call())).sum()
        return min(timeit.repeat(call, number=1, repeat=repeats)), norm

    calls = {"product-on-device": time(on_device, 5 * REPEATS)}
    calls["product-of-arrays"] = time(lambda: A @ b, 5 * REPEATS)
    for method in ("cg", "gmres"):
        solver = kryla.Solver(A, solver=method, precond="jacobi", tol=0, maxit=60)
        calls[method] = time(partial(lambda solver: solver.solve(b)[0], solver), REPEATS)
    return calls


def languages(machine: Machine, cases: list[str]) -> Iterator[Row]:
    for subject in dict.fromkeys(split_case(case)[1] for case in cases):
        calls = {name: compiled_calls(machine, name, subject) for name in ("c", "fortran")}
        calls["python"] = python_calls(subject)
        for case in (case for case in cases if split_case(case)[1] == subject):
            call, _, language = split_case(case)
            (seconds, norm), (c_seconds, c_norm) = calls[language][call], calls["c"][call]
            row = Row(case, seconds, "C", c_seconds)
            row.failure = "" if math.isclose(norm, c_norm) else "its result is not that of C"
            row.expect_time_of_c()
            yield row


def beside_petsc(machine: Machine, cases: list[str]) -> Iterator[Row]:
    subjects = list(dict.fromkeys(split_case(case)[1] for case in cases))
    flags = [
        "-dll_append",
        str(machine.build / "libkryla_petsc.so"),
        "-matrices",
        ",".join(subjects),
    ]
    if all(case.startswith("plug-in") for case in cases):
        flags.append("-plugin_only")
    # Open MPI's probe of OpenCL can hide drivers, and so change the numbers of the devices.
    done = machine.run("kryla_petsc_bench", *flags, HWLOC_COMPONENTS="-opencl")
    printed = json_lines(done.stdout)
    results = dict(zip(subjects, printed, strict=True))
    for case in cases:
        family, subject, _ = split_case(case)
        result = results[subject]
        machine.note_version("PETSc", result["version"])
        peer = f"PETSc {result['peer_format'].removeprefix('seq').upper()}"
        row = Row(case, result[family][0], peer, result[family][1])
        row.facts["Format"] = result["format"].upper()
        if family == "plug-in":
            row.peer = "C"
            row.expect_time_of_c()
        else:
            row.expect_lead(1 if "shuffled" in case or "mesh" in case else 1.5)
        yield row


def team(machine: Machine, cases: list[str]) -> Iterator[Row]:
    for case in cases:
        printed = machine.run("kryla_team_bench", case.rpartition(":")[2]).stdout
        found = re.findall(r"(.*): (\S+) us an iteration, residual (\S+)", printed)
        runs = {name: (float(time) / 1e6, float(residual)) for name, time, residual in found}
        (seconds, residual), (alone, right) = runs["in a team"], runs["alone"]
        row = Row(case, seconds, "alone", alone)
        row.failure = "" if math.isclose(residual, right, rel_tol=1e-3) else "the residuals differ"
        yield row
