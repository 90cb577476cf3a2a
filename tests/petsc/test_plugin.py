"""Runs an ordinary PETSc program, user.c, with the plug-in under mpirun. One run takes many cases,
since starting MPI costs more than solving them."""

import functools
import os
import re
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

KSP = "-ksp_type kryla"
JACOBI = f"{KSP} -pc_type jacobi"
AMG = f"{KSP} -kryla_solver cg -kryla_precond amg"
MONITOR_LINE = re.compile(r"(\d+) KSP unpreconditioned resid norm (\S+) true resid norm (\S+)")

# Ranks that share cores must yield while they wait, and keep to one thread each.
ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "POCL_MAX_PTHREAD_COUNT": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


@dataclass
class Solve:
    reason: str
    iterations: int
    residual: float
    claimed: float
    difference: float


class Case:
    def __init__(self, options, text):
        self.options, self.text = options, text
        self.errors = re.findall(r"^error (.*)", text, re.MULTILINE)
        self.solves = [
            Solve(reason, int(count), *map(float, numbers))
            for reason, count, *numbers in map(str.split, re.findall(r"^result (.*)", text, re.M))
        ]

    def numbers(self, pattern):
        return [int(number) for number in re.findall(pattern, self.text)]


def launch(ranks, arguments, last_rank_env=(), env=None):
    program = [os.environ["KRYLA_USER"], "-dll_append", os.environ["KRYLA_PLUGIN"], *arguments]
    command = [os.environ["KRYLA_MPIEXEC"], "-n", str(ranks - bool(last_rank_env)), *program]
    if last_rank_env:
        command += [":", "-n", "1", "env", *last_rank_env, *program]
    environment = {**os.environ, **ENVIRONMENT, **(env or {})}
    with subprocess.Popen(
        command, env=environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        try:
            output, complaints = process.communicate(timeout=400)
        except subprocess.TimeoutExpired:
            process.terminate()  # unlike a kill, this lets mpirun end its ranks
            raise
    assert process.returncode == 0, output + complaints
    return output, complaints


def run(ranks, *cases, may_leak=False, **more):
    prefixes = [f"c{k}_" for k in range(len(cases))]
    arguments = [*([] if may_leak else ["-malloc_dump"]), "-cases", ",".join(prefixes)]
    for prefix, options in zip(prefixes, cases, strict=True):
        arguments += ["-prefix_push", prefix, *options.split(), "-prefix_pop"]
    output, complaints = launch(ranks, arguments, **more)
    assert not re.search(r"^\[ *\d+\] *\d+ bytes", output, re.MULTILINE), f"a leak:\n{output}"
    texts = re.split(r"^case .*", output, flags=re.MULTILINE)[1:]
    results = [Case(options, text) for options, text in zip(cases, texts, strict=True)]
    for case in results:
        case.complaints = complaints
    return results


@functools.cache
def is_complex():
    return launch(1, [])[0].split() == ["complex"]


def real_only(test):
    """The logic is the same for both scalars, and complex kernels would all be built anew."""
    return unittest.skipIf(is_complex(), "the real build covers this")(test)


class PluginTest(unittest.TestCase):
    def assert_solved(self, case):
        self.assertTrue(case.solves and not case.errors, f"{case.options}\n{case.text}")
        for solve in case.solves:
            self.assertEqual(solve.reason, "CONVERGED_RTOL", case.options)
            self.assertLess(solve.difference, 1e-6, case.options)
            if KSP in case.options and "-ends_with_cg" not in case.options:
                self.assertLess(solve.residual, 1.001e-8, case.options)
                self.assertAlmostEqual(solve.claimed, solve.residual, delta=1e-12)

    def assert_error_on_all(self, case, ranks, words):
        self.assertEqual(case.errors, case.errors[:1] * ranks, case.text)
        self.assertRegex(case.errors[0], words)


class Agreement(PluginTest):
    def cases(self):
        if is_complex():
            return [
                f"{JACOBI} -shift 1i -ksp_view",
                f"{JACOBI} -link 0.8+0.6i -empty_rank 1 -ksp_view",
                f"{JACOBI} -shift 1i -wind 0.5 -block 2 -mat_type baij -ksp_view",
                f"{AMG} -link 0.8+0.6i -n 10",
                "-pc_type kryla -kryla_precond jacobi -shift 1i",
            ]
        return [
            f"{JACOBI} -ksp_view",
            f"{KSP} -empty_rank 1 -ksp_view",
            f"{KSP} -wind 0.5 -block 2 -mat_type baij -empty_rank 0 -ksp_view",
            f"{JACOBI} -wind 0.5 -kryla_solver gmres -kryla_restart 10",
            f"{JACOBI} -kryla_solver minres -kryla_format csr",
            f"{JACOBI} -neumann",
            f"{AMG} -n 10 -empty_rank 0",
            f"{KSP} -pc_type sor -kryla_solver cg",
            "-ksp_type cg -pc_type kryla -kryla_precond amg -n 10",
            "-pc_type asm -sub_pc_type kryla -wind 0.5 -block 2 -mat_type baij -empty_rank 1",
        ]

    def test_solutions_agree_with_petscs_own(self):
        methods = ["cocg", "cg", "bicgstab"] if is_complex() else ["cg", "cg", "bicgstab"]
        for ranks in (1, 2, 4):
            with self.subTest(ranks=ranks):
                cases = run(ranks, *self.cases())
                for case in cases:
                    self.assert_solved(case)
                chosen = [re.findall(r"(\w+) \+ \w+ \(", case.text) for case in cases[:3]]
                self.assertEqual(chosen, [[method] for method in methods])


@real_only
class Conventions(PluginTest):
    def test_tolerances_monitors_and_reasons(self):
        for ranks in (1, 2):
            own, ours, watched, limited, absolute, custom, guessed, diverged = run(
                ranks,
                "-ksp_type cg -pc_type jacobi -ksp_norm_type unpreconditioned",
                JACOBI,
                f"{JACOBI} -ksp_monitor_true_residual",
                f"{JACOBI} -ksp_max_it 5",
                f"{JACOBI} -ksp_atol 1e-2",
                f"{JACOBI} -stop_at 5",
                f"{JACOBI} -ksp_initial_guess_nonzero -tries 2",
                f"{JACOBI} -ksp_divtol 1.01 -shift -3 -kryla_solver cg",
            )
            iterations = own.solves[0].iterations
            self.assertEqual(ours.solves[0].iterations, iterations)
            lines = MONITOR_LINE.findall(watched.text)
            self.assertEqual([int(line[0]) for line in lines], [*range(iterations + 1)])
            for _, shown, true in lines:
                self.assertAlmostEqual(float(shown) / float(true), 1, places=4)
            five = limited.solves[0]
            self.assertEqual((five.reason, five.iterations), ("DIVERGED_ITS", 5))
            self.assertEqual(absolute.solves[0].reason, "CONVERGED_ATOL")
            self.assertLess(absolute.solves[0].iterations, iterations)
            self.assertEqual(custom.solves[0].reason, "CONVERGED_ITS")
            self.assertAlmostEqual(custom.solves[0].residual, five.residual)
            self.assertEqual([solve.iterations for solve in guessed.solves], [iterations, 0])
            self.assertEqual(diverged.solves[0].reason, "DIVERGED_DTOL")

    def test_new_values_and_patterns(self):
        amg = f"{AMG} -n 10 -solves 3"
        for ranks in (1, 2):
            cases = run(
                ranks,
                amg,
                f"{amg} -ksp_reuse_preconditioner",
                f"{amg} -grows",
                f"{JACOBI} -solves 2 -other_pmat",
                f"{JACOBI} -solves 2 -ksp_initial_guess_nonzero",
                "-ksp_type cg -pc_type kryla -kryla_precond amg -n 10 -solves 2",
                "-pc_type kryla -kryla_precond jacobi -solves 2 -grows",
            )
            for case in cases:
                self.assert_solved(case)
            renewed, reused = cases[0].solves, cases[1].solves
            self.assertEqual(reused[0].iterations, renewed[0].iterations)
            self.assertGreater(reused[2].iterations, renewed[2].iterations)

    def test_x_is_written_once_and_never_left_stale(self):
        twice = f"{JACOBI} -solves 2"
        for ranks in (1, 2):
            needless, pivot, plain, early, late, changed, *others = run(
                ranks,
                f"{JACOBI} -ksp_atol 1e9",
                f"{twice} -zero_row 5",
                twice,
                f"{twice} -early_hook",
                f"{twice} -late_hook",
                f"{twice} -early_hook -ends_with_cg",
                f"{twice} -in_place",
                f"{twice} -ksp_knoll",
                f"{twice} -ksp_guess_type fischer",
                f"{twice} -ksp_diagonal_scale -ksp_diagonal_scale_fix -ksp_rtol 1e-9 -ends_with_cg",
            )
            self.assertIn("x is zero", needless.text)
            self.assertEqual((needless.solves[0].iterations, needless.solves[0].residual), (0, 1))
            self.assertEqual(len(pivot.errors), 2 * ranks)
            self.assertIn("x is set after 0 writes", pivot.text)  # as after any failed set-up
            for case in (plain, early, late, changed, *others):
                self.assert_solved(case)
            for case in (plain, early):
                self.assertEqual(case.numbers(r"after (\d+) writes"), [1, 1])
            for case in (early, late, changed):
                self.assertEqual(case.numbers(r"hook (\d+)"), [512, 512])

    def test_amg_on_blocks_too_few_to_coarsen(self):
        few = f"{AMG} -n 4 -block 2 -mat_type baij -solves 2"
        for case in run(2, few, f"{few} -kryla_coarse_pc_type gamg"):
            self.assert_solved(case)

    def test_an_iteration_sends_one_halo_and_one_sum(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "iteration.dot")
            view = f"{JACOBI} -ksp_view -kryla_graph {path}"
            few, more = run(2, f"{view} -ksp_max_it 5", f"{view} -ksp_max_it 15")
            drawing = path.read_text()
        for counted, each in (("sums of", 1), ("halos of", 1), (r"bytes, \d+ coarse", 8 * 8 * 8)):
            pattern = rf"(\d+) {counted}"
            self.assertEqual(more.numbers(pattern)[0] - few.numbers(pattern)[0], 10 * each)
        labels = dict(re.findall(r'(\w+) \[label="([^\\"]*)', drawing))
        edges = re.findall(r"(\w+) -> (\w+)", drawing)
        self.assertEqual({labels[a] for a, b in edges if labels[b] == "halo exchange"}, {"gather"})

    def test_ranks_take_the_devices_in_turn(self):
        two = {"POCL_DEVICES": "pthread pthread", "KRYLA_DEVICE": "Portable"}
        (case,) = run(4, f"{JACOBI} -ksp_view", env=two)
        if any("no device matches" in error for error in case.errors):
            self.skipTest("PoCL is not installed")
        self.assert_solved(case)
        devices = case.numbers(r"\] device (\d+)")
        self.assertNotEqual(devices[0], devices[1])
        self.assertEqual(devices[:2], devices[2:])


@real_only
class Scaling(PluginTest):
    def test_amg_and_memory_on_eight_ranks(self):
        size = "-n 32 -skips_gmres -ksp_view"
        cases = (f"{JACOBI} {size}", f"{AMG} {size}", f"{AMG} {size} -boxes")
        one, eight = run(1, *cases), run(8, *cases)
        for alone, shared in zip(one, eight, strict=True):
            self.assert_solved(shared)
            self.assertLessEqual(shared.solves[0].iterations, 1.5 * alone.solves[0].iterations)
            peaks = shared.numbers(r"peak memory (\d+)")
            self.assertEqual(len(peaks), 8)
            self.assertLess(max(peaks), alone.numbers(r"peak memory (\d+)")[0] / 4)


@real_only
class Failures(PluginTest):
    def test_bad_input_is_named_on_all_ranks(self):
        pivot, amg_pivot, pc_pivot, sbaij, subdomain, after = run(
            2,
            f"{KSP} -kryla_precond jacobi -zero_row 500",
            f"{AMG} -zero_row 500",
            "-pc_type kryla -kryla_precond jacobi -zero_row 500",
            f"{KSP} -mat_type sbaij -mat_ignore_lower_triangular",
            "-sub_pc_type kryla -sub_kryla_precond jacobi -zero_row 500",
            JACOBI,
        )
        for case in (pivot, amg_pivot, pc_pivot):
            self.assert_error_on_all(case, 2, "^71 Kryla on rank 1: the diagonal entry of row 244")
        self.assert_error_on_all(sbaij, 2, "not type mpisbaij")
        self.assertEqual(subdomain.solves[0].reason, "DIVERGED_PC_FAILED")
        self.assertIn("the diagonal entry of row 244", subdomain.complaints)
        self.assert_solved(after)

    def test_a_rank_without_a_device(self):
        for case in run(3, KSP, "-pc_type kryla", last_rank_env=["KRYLA_DEVICE=absent"]):
            self.assert_error_on_all(case, 3, "rank 2: no device matches 'absent'")

    def test_memory_runs_out_at_every_point(self):
        preload = f"LD_PRELOAD={os.environ['KRYLA_FAILING_DRIVER']}"
        for options, stride in (
            (f"{AMG} -ksp_max_it 2", 7),
            ("-ksp_type cg -pc_type kryla -kryla_solver cg -kryla_precond amg -ksp_max_it 2", 7),
            (f"{JACOBI} -ksp_max_it 2 -ksp_monitor_true_residual", 1),
            (f"{JACOBI} -ksp_max_it 2", 1),
        ):
            environment = [preload, f"FAILURE_STRIDE={stride}"]
            may_leak = "monitor" in options  # PETSc's own does, when an error passes through it
            (case,) = run(2, f"{options} -tries 1000", may_leak=may_leak, last_rank_env=environment)
            *spoilt, whole = case.solves
            self.assertEqual(whole.reason, "DIVERGED_ITS")
            self.assertEqual(bool(spoilt), KSP not in options)
            self.assertLessEqual({s.reason for s in spoilt}, {"DIVERGED_PC_FAILED"})
            self.assertGreater(len(case.errors), 20)
            self.assertEqual(case.errors[::2], case.errors[1::2])
            if KSP in options:
                after_errors = re.findall(r"x is (.*)\nerror", case.text)
                self.assertTrue(all(re.match("zero|set after 0 ", x) for x in after_errors))
            for error in case.errors:
                self.assertRegex(error, "^55 Kryla on rank 1: ")


if __name__ == "__main__":
    unittest.main()
