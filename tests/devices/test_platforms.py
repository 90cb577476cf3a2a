"""kryla check on other implementations of OpenCL, and in the shapes that GPUs get.

KRYLA_TEST_FULL runs every case that a platform is fast enough for.
"""

import json
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from support import PROGRAM, ProgramTest, require_tool

FULL = "KRYLA_TEST_FULL" in os.environ
SPARSE = ["vector/", "format/", "product/", "solver/", "precond/"]


class Platform(ProgramTest):
    needs_fp64 = False

    def check(self, cases, env, runner=()):
        done = subprocess.run(
            [*runner, PROGRAM, "check", "--json", *cases],
            env={**os.environ, **env},
            capture_output=True,
            text=True,
            timeout=3000,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertNotIn("FATAL", done.stderr)
        report = json.loads(done.stdout)
        self.assertIn("ok", [result["outcome"] for result in report["results"]])
        return report


class Default(Platform):
    def test_every_choice_of_the_option_table_passes(self):
        names = {result["name"] for result in self.check([], {})["results"]}
        usage = self.kryla("solve", "--help").stdout
        for option in ["format", "solver", "precond"]:
            choices = re.search(rf"--{option} auto\|(\S+)", usage)[1].split("|")
            self.assertLessEqual({f"{option}/{choice}" for choice in choices}, names)

    def test_a_wrong_kernel_is_reported(self):
        kernels = shutil.copytree(Path(__file__).parents[2] / "cl", self.folder / "cl")
        with open(kernels / "prelude" / "scalar.cl", "a") as prelude:
            prelude.write("#define conj_mul(a, b) mul(a, b)\n")
        env = {"KRYLA_KERNEL_DIR": str(kernels), "KRYLA_DUMP_DIR": ""}
        report = self.kryla("check", "vector/complex", status=3, env=env).stdout
        self.assertRegex(report, "vector/complex +FAILED")
        self.refuses(["check", "nothing"], 2, "no case matches")

    def test_doubles_go_to_a_device_that_has_them(self):
        env = {"POCL_DEVICES": "basic pthread", "POCL_MAX_PTHREAD_COUNT": "2"}
        env |= {"KRYLA_DEVICE": "portable", "KRYLA_CONFIG_DIR": str(self.folder)}
        devices = self.json("devices", env={**env, "KRYLA_DEVICE": "auto"})["devices"]
        names = [device["name"] for device in devices if "Portable" in device["platform"]]
        require_tool(self, len(names) == 2, "PoCL")
        hidden = {"format": 1, "devices": [{"name": names[1], "traits": "fp64=no"}]}
        (self.folder / "devices.json").write_text(json.dumps(hidden))
        said = self.kryla("check", "vector/real", env=env).stderr
        self.assertIn(f"{names[1]} has no double precision, so the work goes to {names[0]}", said)


class Oclgrind(Platform):
    def test_no_race_overrun_or_misuse(self):
        require_tool(self, shutil.which("oclgrind"), "oclgrind")
        quick = ["vector/real", "format/", "product/sparse", "solver/cg", "ic0", "amg", "cpr"]
        runs = [("cpu=no group_size=16", SPARSE if FULL else quick)]
        runs += [("cpu=yes", SPARSE), ("cpu=no group_size=1", SPARSE)] * FULL
        log = self.folder / "log"
        # Oclgrind 21 cannot run what LLVM makes of `restrict` in an inlined function.
        runner = ["oclgrind", "--data-races", "--check-api", "--build-options", "-Drestrict="]
        runner += ["--local-mem-size", "8192", "--log", log]
        for traits, cases in runs:
            with self.subTest(traits):
                self.check(cases, {"KRYLA_TRAITS": traits, "KRYLA_DEVICE": "oclgrind"}, runner)
                self.assertFalse(
                    log.stat().st_size, log.read_text()[:4000]
                )  # it still exits with 0


class Rusticl(Platform):
    def test_a_device_without_double_precision(self):
        require_tool(self, Path("/etc/OpenCL/vendors/rusticl.icd").exists(), "Mesa's rusticl")
        env = {"RUSTICL_ENABLE": "llvmpipe", "KRYLA_DEVICE": "rusticl", "KRYLA_TRAITS": ""}
        quick = ["vector/", "format/", "product/", "solver/cg", "bicgstab", "ilu", "amg", "cpr"]
        cases = [*SPARSE, "dense/", "atomic/"] if FULL else quick
        self.assertEqual(self.check(cases, env)["precision"], "single")
        self.refuses(["solve", "poisson5:4"], 3, "no double precision", env=env)

    def test_drivers_keep_their_kernels_apart(self):
        require_tool(self, Path("/etc/OpenCL/vendors/rusticl.icd").exists(), "Mesa's rusticl")
        env = {"RUSTICL_ENABLE": "llvmpipe", "KRYLA_CACHE_DIR": str(self.folder / "cache")}
        env["KRYLA_TRAITS"] = "cpu=no group_size=64 fp64=no coherent=no"  # the same flags
        builds = [
            self.kryla("check", "format/dia", "-v", "2", "--device", name, env=env).stderr
            for name in ["rusticl", "portable", "rusticl"]
        ]
        sources = [set(re.findall("(built|loaded) in", log)) for log in builds]
        self.assertEqual(sources, [{"built"}, {"built"}, {"loaded"}])


class Shapes(Platform):
    def test_group_sizes_and_widths(self):
        shapes = {
            "group_size=4": ["solver/cg"],
            "group_size=64 simd_width=64 local_memory=4096": ["format/", "sparse", "ilu0"],
            "group_size=256 simd_width=8": ["vector/real", "format/csr", "product/columns"],
        }
        for traits, cases in shapes.items():
            with self.subTest(traits):
                self.check(SPARSE if FULL else cases, {"KRYLA_TRAITS": f"cpu=no {traits}"})

    def test_a_device_that_allows_one_item_in_a_group(self):
        env = {"POCL_MAX_WORK_GROUP_SIZE": "1", "KRYLA_TRAITS": "cpu=no"}
        report = self.check([] if FULL else ["vector/real", "format/sell", "product/sparse"], env)
        require_tool(self, "Portable" in report["platform"], "PoCL")
        self.assertIn(" group_size=1 ", report["traits"])


if __name__ == "__main__":
    unittest.main()
