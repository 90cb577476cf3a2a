"""Arrays and sparse matrices as users have them, and the life of the objects made from them."""

import copy
import gc
import itertools
import os
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor

import kryla
import numpy as np
import scipy.sparse
from systems import N, PackageTest, definite, general, random_values


def on_device(A, **options):
    return kryla.Matrix(A, format="csr", **options)  # one format keeps the kernels few


class Inputs(PackageTest):
    def test_every_sparse_format(self):
        A, x = general()[:, :48], random_values(48)
        wide = A.copy()
        wide.indices, wide.indptr = A.indices.astype(np.int64), A.indptr.astype(np.int64)
        strided = A.copy()
        strided.data = np.repeat(A.data, 2)[::2]
        halves = scipy.sparse.coo_matrix(A / 2)
        twice = [np.tile(part, 2) for part in (halves.data, halves.row, halves.col)]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # SciPy finds so many diagonals inefficient
            forms = [A.asformat(name) for name in ("csr", "csc", "coo", "dia", "dok", "lil")]
        forms += [A.tobsr((3, 3)), A.tobsr((2, 3)), scipy.sparse.csr_array(A), wide, strided]
        forms += [A.toarray(), A.todense(), A.toarray().tolist()]
        forms.append(scipy.sparse.coo_matrix((twice[0], (twice[1], twice[2])), A.shape))
        for form in forms:
            with self.subTest(type(form)):
                self.assert_close(on_device(form) @ x, A @ x)

    def test_types_combine_as_in_numpy(self):
        whole = (general() * 8).astype(int)
        pairs = [("i8", "i4"), ("?", "f8"), ("f4", "f4"), ("f4", "f8"), ("f8", "c16"), ("c8", "f2")]
        for matrix_type, vector_type in pairs:
            with self.subTest((matrix_type, vector_type)):
                A, x = whole.astype(matrix_type), np.arange(N).astype(vector_type)
                y, want = on_device(A) @ x, A.toarray() @ x
                self.assert_close(y, want, 0)
                self.assertEqual(y.dtype, float if want.dtype.kind == "i" else want.dtype)

    def test_awkward_arrays(self):
        A, X = general(), random_values((2 * N, 3))
        device, x = on_device(A), X[:N, 0].copy()
        unaligned = np.frombuffer(b"\0" + x.tobytes(), float, offset=1)  # and read-only
        forms = [X[::2, 1], x[::-1], unaligned, x.astype(">f8"), list(x), np.broadcast_to(2.0, N)]
        for form in [*forms, X[:N], np.asfortranarray(X[N:]), X[:N, :1]]:
            self.assert_close(device @ form, A @ np.asarray(form, float))

    def test_refusals_name_the_cause(self):
        A, b = general(), np.ones(N)
        self.assert_refused("b has the type <U1", kryla.solve, A, ["a"] * N)
        self.assert_refused("b has the type object", kryla.solve, A, None)
        self.assert_refused("masked", kryla.solve, A, np.ma.masked_equal(b, 1))
        self.assert_refused("two dimensions, not 3", kryla.solve, A, np.ones((N, 1, 1)))
        self.assert_refused("two dimensions, not 1", kryla.solve, b, b)
        self.assert_refused("b is 59 x 1 but must be 60", kryla.solve, A, b[1:])
        self.assert_refused("x0 has the shape", kryla.solve, A, b, b[1:])
        self.assert_refused("square", kryla.solve, A[1:], b)
        self.assert_refused("NaN", kryla.solve, A, b * np.nan)
        self.assert_refused("NaN", kryla.solve, A * np.nan, b)
        self.assert_refused("unknown option 'rtol'.*tol", kryla.solve, A, b, rtol=1)
        self.assert_refused("valid values", kryla.solve, A, b, solver="cg maxit=1")
        self.assert_refused("not an option", kryla.solve, A, b, solver='cg" maxit="1')
        self.assert_refused("comes too late", kryla.solve, on_device(A), b, device="other")
        self.assert_refused("no effect", kryla.solve, on_device(A), b, precision="single")
        if np.finfo(np.longdouble).eps < 1e-16:
            self.assert_refused("A has the type", kryla.solve, A.astype(np.longdouble), b)
        with self.assertRaisesRegex(kryla.DeviceError, "no device matches"):
            kryla.solve(A, b, device="abacus")
        A.indices[3] = N
        self.assert_refused("col", kryla.solve, A, b)
        A.data = A.data[:5]
        self.assert_refused("do not fit together", kryla.solve, A, b)

    def test_update_checks_the_pattern(self):
        A, x = general(), random_values(N)
        for part in (A.indices, A.data):
            part[:2] = part[1::-1].copy()
        A.has_sorted_indices = False
        device = on_device(A)
        A.data *= 2
        device.update(A)
        self.assert_close(device @ x, A @ x)
        self.assert_refused("cannot be converted", device.update, A * 1j)
        A.sort_indices()
        self.assert_refused("order of entries", device.update, A)
        self.assert_close(device.to_scipy().toarray(), A.toarray(), 0)

    def test_real_values_update_a_complex_matrix(self):
        A = general(complex)
        device = on_device(A)
        device.update(A.real)
        self.assert_close(device.to_scipy().toarray(), A.real.toarray(), 0)


class OnTheDevice(PackageTest):
    def test_arithmetic(self):
        A, x, z = general(), random_values(N), random_values(N, complex, seed=2)
        dA, dx, dz = on_device(A), kryla.Vector(x), kryla.Vector(z)
        result = np.float64(2) * (dA @ dx) - dz / 4 + -dx * 1j
        self.assertIsInstance(result, kryla.Vector)
        self.assert_close(result, 2 * (A @ x) - z / 4 - x * 1j)
        self.assert_close([dz @ dz, dz.vdot(dx)], [z @ z, np.vdot(z, x)])
        self.assert_close(dz.norm(), np.linalg.norm(z))
        self.assert_close(dA.rmatvec(z), A.T @ z)
        self.assert_close((dA @ dA).to_scipy().toarray(), (A @ A).toarray())
        self.assert_refused("overlap", dA.apply, dx, out=dx)
        self.assert_refused("differ", dx.__add__, kryla.Vector(x[1:]))

    def test_objects_are_freed_in_any_order(self):
        A, b = definite(), np.ones(N)
        context = kryla.Context()
        idle = context.statistics()["memory_in_use"]
        for order in itertools.permutations(range(3)):
            objects = [on_device(A, context=context)]
            objects.append(kryla.preconditioner(objects[0], "jacobi"))
            objects.append(kryla.Solver(*objects))
            for index in order:
                if objects[2]:
                    self.assertTrue(objects[2].solve(b)[1].converged)
                objects[index] = None
            self.assertEqual(context.statistics()["memory_in_use"], idle)
        survivor = kryla.Vector(b, context)
        cycle = [context, kryla.Solver(A, context=context, format="csr")]
        cycle.append(cycle)
        del context, cycle
        gc.collect()
        self.assert_close(survivor, b, 0)
        self.assertRaises(TypeError, copy.copy, survivor)

    def test_threads_share_the_default_context(self):
        A = definite()
        rights = [random_values(N, seed=seed) for seed in range(24)]
        with ThreadPoolExecutor(4) as pool:
            solved = pool.map(lambda b: kryla.solve(A, b, format="csr"), rights)
        for b, (x, _) in zip(rights, solved, strict=True):
            self.assert_close(A @ x, b, 1e-8)

    def test_a_forked_child_is_refused_and_does_not_hang(self):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about forking with threads
            child = os.fork()
        if not child:
            try:
                kryla.Vector([1.0])
            except kryla.DeviceError as error:
                os._exit("spawn" not in str(error))
            finally:
                os._exit(1)
        self.assertEqual(os.waitpid(child, 0)[1], 0)

    def test_messages_go_to_the_log(self):
        lines = []
        on_device(general(), context=kryla.Context(log=lambda *line: lines.append(line)))
        self.assertRegex(lines[0][1], "matrix: 60 x 60")
        self.assertEqual({level for level, _ in lines}, {1})
        self.assertIn("gmres", kryla.options()["solver"]["values"])
        self.assertEqual(sum(device["is_default"] for device in kryla.devices()), 1)


if __name__ == "__main__":
    unittest.main()
