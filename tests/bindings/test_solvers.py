"""Solves through Python, beside SciPy's."""

import inspect
import os
import signal
import tempfile
import threading
import time
import unittest
from pathlib import Path

import kryla
import numpy as np
import scipy.sparse
import scipy.sparse.linalg as sla
from systems import N, PackageTest, definite, general, random_values

METHODS = ["cg", "minres", "bicgstab", "gmres"]
CSR = {"format": "csr"}  # one format keeps the kernels few
RTOL = "rtol" if "rtol" in inspect.signature(sla.cg).parameters else "tol"


def operator(A):
    return sla.LinearOperator(A.shape, lambda x: A @ x, dtype=A.dtype)


class Solve(PackageTest):
    def test_defaults(self):
        for A, b in [
            (general(complex), np.arange(N)),
            (definite(), random_values((N, 2), complex)),
        ]:
            x, report = kryla.solve(A, b)
            self.assert_close(x, np.linalg.solve(A.toarray(), b), 1e-7)
            self.assertTrue(report.converged and report.residual <= 1e-8 < report.seconds["solve"])

    def test_single_precision(self):
        A, b, seen = definite(), np.ones(N), []
        x, report = kryla.solve(A, b, precision="single", callback=seen.append, **CSR)
        self.assert_close(A @ x, b, 2e-5)
        self.assert_close(x, x.astype(np.float32), 0)
        self.assertEqual((len(seen), x.dtype), (report.iterations, np.float64))

    def test_a_missed_tolerance_warns(self):
        with self.assertWarnsRegex(kryla.ConvergenceWarning, "did not converge"):
            _, report = kryla.solve(definite(), np.ones(N), solver="cg", maxit=2, **CSR)
        self.assertEqual((report.converged, report.reason), (False, "maxit"))

    def test_a_solver_follows_updates_and_guesses(self):
        A, b = definite(), random_values(N)
        device = kryla.Matrix(A, **CSR)
        solver = kryla.Solver(device, tol=1e-12)
        x, first = solver.solve(b)
        self.assertEqual(solver.solve(b, x)[1].iterations, 0)
        self.assertEqual(solver.solve(b)[1].iterations, first.iterations)
        device.update(2 * A)
        half, _ = solver.solve(kryla.Vector(b))
        self.assert_close(half.numpy(), x / 2, 1e-10)
        solver.set(lookahead=0)
        self.assertEqual(solver.solve(b, monitor=lambda k, _: k == 2)[1].iterations, 2)

    def test_exceptions_of_callbacks_come_through(self):
        def broken(_):
            raise KeyError("mine")

        A, b = definite(), np.ones(N)
        bad = sla.LinearOperator(A.shape, broken, dtype=float)
        self.assertRaisesRegex(KeyError, "mine", kryla.cg, bad, b)
        self.assertRaisesRegex(KeyError, "mine", kryla.cg, A, b, callback=broken, **CSR)
        lying = sla.LinearOperator(A.shape, lambda x: 1j * x, dtype=float)
        self.assert_refused("M returned complex", kryla.cg, A, b, M=lying, **CSR)
        self.assertEqual(kryla.cg(A, b, **CSR)[1], 0)

    def test_ctrl_c_stops_a_solve(self):
        rows = 1_000_000  # CG needs half as many steps
        A = kryla.Matrix(laplacian(rows), **CSR)
        solver, b = kryla.Solver(A, solver="cg", precond="none", maxit=3), np.ones(rows)
        with self.assertWarns(kryla.ConvergenceWarning):
            solver.solve(b)  # builds the kernels
        solver.set(maxit=rows)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        self.addCleanup(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, time_out))
        for number, error, monitor in [
            (signal.SIGINT, KeyboardInterrupt, None),
            (signal.SIGINT, KeyboardInterrupt, lambda *_: None),
            (signal.SIGALRM, TimeoutError, None),
        ]:
            start = time.monotonic()
            threading.Timer(0.2, os.kill, [os.getpid(), number]).start()
            self.assertRaises(error, solver.solve, b, monitor=monitor)
            self.assertLess(time.monotonic() - start, 60)
        self.assertTrue(solver.solve(0 * b)[1].converged)


def time_out(*_):
    raise TimeoutError


def laplacian(rows):
    return scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (rows, rows), format="csr")


class LikeScipy(PackageTest):
    def test_signatures(self):
        for name in METHODS if RTOL == "rtol" else []:
            ours = inspect.signature(getattr(kryla, name)).parameters
            for theirs in inspect.signature(getattr(sla, name)).parameters.values():
                self.assertEqual(ours[theirs.name].default, theirs.default, (name, theirs))

    def test_matrices_and_operators(self):
        b = random_values(N)
        for name in METHODS:
            with self.subTest(name):
                method, A = getattr(kryla, name), definite() if name in METHODS[:2] else general()
                want = np.linalg.solve(A.toarray(), b)
                jacobi = scipy.sparse.diags(1 / A.diagonal())
                for given, M, stored in [(A, None, CSR), (operator(A), operator(jacobi), {})]:
                    x, info = method(given, b[:, None], rtol=1e-10, M=M, **stored)
                    self.assert_close(x, want, 1e-9)
                    self.assertEqual(info, 0)
                x0 = want + 1e-3
                self.assert_close(method(A, b, x0, rtol=0, atol=1, **CSR)[0], want + 1e-3, 0)
                self.assertEqual(method(A, b, x0, rtol=1e-300, maxiter=1, **CSR)[1], 1)
                self.assert_close(x0, want + 1e-3, 0)
                self.assert_close(method(A, 0 * b, x0, **CSR)[0], 0 * b)

    def test_iterates_are_those_of_scipy(self):
        A, b, x0 = definite(), random_values(N), np.ones(N)
        for name, more in [
            ("cg", {"atol": 0}),
            ("bicgstab", {"atol": 0}),
            ("minres", {}),
            ("gmres", {"atol": 0, "restart": 2, "callback_type": "x"}),
        ]:
            with self.subTest(name):
                ours, theirs = [], []
                keep = lambda x, theirs=theirs: theirs.append(x.copy())  # noqa: E731
                _, want = getattr(sla, name)(A, b, x0, maxiter=3, callback=keep, **more)
                _, info = getattr(kryla, name)(A, b, x0, maxiter=3, callback=ours.append, **more)
                self.assert_close(ours, np.array(theirs[-3:]), 1e-9)
                self.assertEqual(info, want)

    def test_gmres_reports_residuals(self):
        A, b, norms = general(), np.ones(N), []
        x, info = kryla.gmres(A, b, maxiter=3, callback=norms.append, **CSR)
        self.assertEqual((info, len(norms)), (3, 3))
        self.assert_close(norms[-1], np.linalg.norm(b - A @ x) / np.linalg.norm(b), 1e-5)

    def test_minres_with_a_shift(self):
        A, b = definite(), np.ones(N)
        for given, stored in [(A, CSR), (operator(A), {}), (kryla.Matrix(A, **CSR), {})]:
            x, _ = kryla.minres(given, b, shift=10, rtol=1e-10, check=True, **stored)
            self.assert_close(A @ x - 10 * x, b, 1e-10)
        self.assert_refused("non-symmetric matrix", kryla.minres, general(), b, check=True)

    def test_a_real_operator_with_a_complex_right_side(self):
        A, b = general(), random_values(N, complex)
        self.assert_close(A @ kryla.bicgstab(operator(A), b)[0], b, 1e-5)
        self.assert_close(A @ kryla.Solver(operator(A), solver="bicgstab").solve(b)[0], b, 1e-8)

    def test_scipy_takes_our_operators(self):
        A, b = laplacian(N), random_values(N)
        M, steps = kryla.preconditioner(A, "ic0", ordering="natural", **CSR), []
        x, info = sla.cg(kryla.Matrix(A, **CSR), b, M=M, atol=0, callback=steps.append)
        self.assert_close(A @ x, b, 1e-5)
        self.assertTrue(info == 0 and len(steps) <= 2)  # IC0 of a tridiagonal matrix is exact
        x, _ = kryla.cg(A, b, "Mb", M=M, **CSR)
        self.assert_close(A @ x, b, 1e-5)
        x, _ = kryla.cg(A, b, M=sla.aslinearoperator(M), maxiter=2, **CSR)  # calls back into Kryla
        self.assert_close(A @ x, b, 1e-5)


class Atoms(PackageTest):
    def test_scatter(self):
        seen = []
        found = kryla.scatter(k=1, grid="tiny", nL=1, spin=[0, 1], progress=seen.append)
        singlet, triplet = found.results
        want = {"1s": 0.3940526, "2s": 0.03075169, "2p": 0.02607697}
        self.assertEqual(singlet.sigma.keys(), want.keys())
        self.assert_close([*singlet.sigma.values()], [*want.values()], 1e-4)
        self.assert_close(found.sums[0].sigma["2p"], singlet.sigma["2p"] + triplet.sigma["2p"])
        self.assertEqual([wave.spin for wave in seen], [0, 1])
        self.assert_refused("target", kryla.scatter, 1, target="1p")
        self.assert_refused("spin", kryla.scatter, 1, spin=2)
        self.assert_refused("L must be a whole number", kryla.scatter, 1, L=2**32)

    def test_an_interrupted_sweep_resumes(self):
        def interrupt(_):
            raise KeyboardInterrupt

        with tempfile.TemporaryDirectory() as folder:
            given = {"k": [0.5, 1], "grid": "tiny", "nL": 1, "save": Path(folder, "waves")}
            self.assertRaises(KeyboardInterrupt, kryla.scatter, progress=interrupt, **given)
            seen = []
            found = kryla.scatter(progress=seen.append, **given)
        self.assertEqual((len(seen), [wave.converged for wave in found.results]), (1, [True, True]))

    def test_levels(self):
        helium = kryla.levels(Z=2, nL=0, grid="2:8,12:10")
        self.assert_close(helium.energies, [-2.879029], 5e-5)  # the s-limit
        self.assert_refused("grid", kryla.levels, grid="enormous")

    def test_ctrl_c_stops_levels(self):
        def press_ctrl_c(_level, line):
            if "eigensolver step" in line:
                raise KeyboardInterrupt

        context = kryla.Context(log=press_ctrl_c, verbose=2)
        given = {"Z": 2, "nL": 0, "grid": "2:8,12:10", "context": context}
        self.assertRaises(KeyboardInterrupt, kryla.levels, **given)
        stopped = context.statistics()["launches"]
        context = given["context"] = kryla.Context()
        kryla.levels(**given)
        self.assertLess(2 * stopped, context.statistics()["launches"])


if __name__ == "__main__":
    unittest.main()
