"""Whole commands and files, as a user waits for them."""

import math
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import kryla
import scipy
import scipy.io

from . import matrices
from .machine import Machine, cores, split_case
from .records import Row, duration

PHASES = {"open": "Device", "read": "Reading", "compile": "Builds", "setup": "Set-up"}
GROWTH = {
    "read": "info {} --format csr",
    "sell": "info {} --format sell",
    "dia": "info {} --format dia",
    "ilu0": "solve {} --maxit 1 --solver bicgstab --format csr --precond ilu0",
    "amg": "solve {} --maxit 1 --solver bicgstab --format csr --precond amg",
    "cpr": "solve {} --maxit 1 --solver bicgstab --format csr --precond cpr --weights quasi",
}


def solve_command(machine: Machine, case: str) -> Row:
    """The program's status tells that the recomputed residual met the tolerance."""
    kind, subject, _ = split_case(case)
    solve, row = partial(machine.kryla, "solve", subject, "-o", "x.mtx"), Row(case)
    if kind == "cold":
        with tempfile.TemporaryDirectory() as cache:
            start = time.perf_counter()
            off = {"CUDA_CACHE_DISABLE": "1", "POCL_CACHE_DIR": cache}
            report = solve("--precond=amg", KRYLA_CACHE_DIR=cache, **off)
            row.seconds = time.perf_counter() - start
        row.expect(report["seconds"]["compile"] < 5, "5 s of builds")
    else:
        row.seconds, report = machine.time(solve)
    if kind == "small":
        row.expect_time(0.5)
    row.facts["Method"] = f"{report['solver']}, {report['precond']}"
    row.facts |= {name: duration(report["seconds"][key]) for key, name in PHASES.items()}
    return row


def solve_commands(machine: Machine, cases: list[str]) -> Iterator[Row]:
    return (solve_command(machine, case) for case in cases)


def orders(machine: Machine, cases: list[str]) -> Iterator[Row]:
    """Cases are ORDER/GRID. All describe one collision, so their cross sections must agree."""
    first = None
    for case in cases:
        order, grid, _ = split_case(case)
        flags = ["--order", order.removeprefix("order"), "--grid", grid, "--k", "1", "--nL", "3"]
        reports = [machine.kryla("scatter", *flags) for _ in range(2)]
        report, wave = reports[1], reports[1]["results"][0]
        row = Row(case, report["solve_seconds"])
        row.facts = {"Unknowns": f"{wave['unknowns']:,}", "Iterations": str(wave["iterations"])}
        row.facts["Whole command"] = duration(report["seconds"])
        first = first or wave["sigma"]["1s"]
        if not math.isclose(wave["sigma"]["1s"], first, rel_tol=0.02):
            row.failure = f"its cross section is {wave['sigma']['1s']:.4g}, not {first:.4g}"
        yield row


def read_entries(path: Path) -> int:
    sparse = kryla.c.kryla_sparse()
    matrices.call(kryla.library.kryla_sparse_read, bytes(path), sparse)
    entries = sparse.nnz
    kryla.library.kryla_sparse_free(sparse)
    return entries


def files(machine: Machine, cases: list[str]) -> Iterator[Row]:
    machine.note_version("SciPy", scipy.__version__)
    for case in cases:
        action, subject, _ = split_case(case)
        A, path, row = matrices.read(subject), machine.folder / "file.mtx", Row(case, peer="SciPy")
        if action == "write":
            row.peer_seconds = machine.time(partial(scipy.io.mmwrite, path, A, symmetry="general"))[
                0
            ]
            row.seconds = machine.time(partial(matrices.save, path, A))[0]
        else:
            matrices.save(path, A)
            row.seconds = machine.time(partial(read_entries, path))[0]
            row.peer_seconds = machine.time(partial(lambda p: scipy.io.mmread(p).tocsr(), path))[0]
        if (matrices.read(str(path)) != A).nnz:
            row.failure = "the file does not give the same matrix again"
        megabytes = path.stat().st_size / 1e6
        rate = megabytes / row.seconds / cores()
        row.facts = {"File": f"{megabytes:.0f} MB", "MB/s a core": f"{rate:.0f}"}
        row.expect(action == "write" or rate >= 100, "100 MB/s a core")
        yield row


def cost_of(machine: Machine, command: str) -> list[float]:
    """CPU seconds and peak megabytes of the second run, whose kernels are built."""
    # A process starts with the peak memory of its parent, so that must be a small one.
    words = [
        str(Path(__file__).with_name("usage.py")),
        str(machine.build / "kryla"),
        *command.split(),
    ]
    runs = [machine.run(sys.executable, "-I", *words) for _ in range(2)]
    return [float(word) for word in runs[1].stdout.split()]


def growth(machine: Machine, cases: list[str]) -> Iterator[Row]:
    """Time and memory at a tenth of the size and at the whole, less those of a tiny input."""
    for case in cases:
        work, subject, _ = split_case(case)
        model, cells = subject.split(":")[0], matrices.size_of(subject)
        costs = []
        for size in (8, round(cells / 10 ** (1 / 3)), cells):
            name = f"{model}:{size}"
            if work == "read":
                matrices.save(machine.folder / "file.mtx", matrices.read(name))
            costs.append(
                cost_of(machine, GROWTH[work].format("file.mtx" if work == "read" else name))
            )
        row = Row(case)
        for k, (title, digits) in enumerate([("CPU seconds", 2), ("Megabytes", 0)]):
            added = [f"{max(cost[k] - costs[0][k], 0):.{digits}f}" for cost in costs[1:]]
            row.facts[title] = " → ".join(added)
        yield row
