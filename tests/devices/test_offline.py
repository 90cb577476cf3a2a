"""Compiles every kernel file for AMD, NVIDIA and SPIR, in variants that other tests have built."""

import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from support import PROGRAM, ROOT, require_tool

TARGETS = {
    "amdgcn": "-target amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -DPTX=0 -DCOHERENT=0",
    "nvptx64": "-target nvptx64-nvidia-nvcl -march=sm_80 -DPTX=80 -DCOHERENT=1",
    "spir64": "-target spir64 -emit-llvm -DPTX=0 -DCOHERENT=0",
}
NO_FP64 = "-Xclang -cl-ext=-cl_khr_fp64,-__opencl_c_fp64 -UHAS_FP64 -DHAS_FP64=0"
TRAITS = re.compile(r"-w |-D(IS_CPU|GROUP_SIZE|HAS_FP64|PTX|COHERENT)=\d+")
PRELUDE = ("prelude/scalar.cl", "prelude/parallel.cl")

# CPUs need not build these two.
PIECES = ((*PRELUDE, "vector/add_pieces.cl"), "-cl-std=CL1.2 -DSCALAR=c64")
MATRIX_UNITS = (
    (*PRELUDE, "vector/dense_mma.cl"),
    "-cl-std=CL1.2 -DSCALAR=c128 -DFRAGMENTS_M=1 -DFRAGMENTS_N=4 -DWARPS_M=4 -DWARPS_N=1 -DDEPTH=8 "
    "-DSTAGES=4 -DA_ALONG_K=0 -DB_ALONG_K=1 -DA_CONJUGATED=0 -DB_CONJUGATED=1",
)


def built_programs():
    """The files and macros of what today's library has built, those in a GPU's shape first."""
    born = max(path.stat().st_mtime for path in PROGRAM.parent.glob("libkryla.*"))
    programs = set()
    for dump in Path(os.environ["KRYLA_DUMP_DIR"]).glob("*.cl"):
        flags, source = dump.read_text().split("\n", 1)
        ours, callers = source.rsplit('#line 1 "source"', 1)
        if dump.stat().st_mtime >= born and not callers.strip():
            files = tuple(re.findall(r'^#line 1 "(.*\.cl)"', ours, re.MULTILINE))
            for name, value in re.findall(r"^#define (\w+) (\S+) /\*\*/$", ours, re.MULTILINE):
                flags += f" -D{name}={value}"
            programs.add(("IS_CPU=1" in flags, files, TRAITS.sub("", flags[2:])))
    return [program[1:] for program in sorted(programs)]


def is_single(macros):
    return not re.search("f64|c128", macros)


def needs_coherence(macros):
    return "-DREPEATS=1" in macros


def choose(programs):
    """Enough to have each file in each precision that it was built in."""
    seen = set()
    for files, macros in programs:
        parts = {(name, is_single(macros), needs_coherence(macros)) for name in files}
        if parts - seen or "KRYLA_TEST_FULL" in os.environ:
            seen |= parts
            yield files, macros


class Offline(unittest.TestCase):
    def compile(self, files, macros, target):
        flags = f"-x cl -O1 -S -Werror -DIS_CPU=0 -DGROUP_SIZE=256 -DHAS_FP64=1 {TARGETS[target]}"
        flags += " -Wno-constant-logical-operand"  # macros switch branches off
        flags += f" {macros} {NO_FP64 if target == 'spir64' and is_single(macros) else ''}"
        done = subprocess.run(
            ["clang", *flags.split(), "-I", ROOT / "cl", "-o", os.devnull, "-"],
            input="".join(f'#include "{name}"\n' for name in files),
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, 0, f"{flags}\n{done.stderr[:2000]}")

    def test_every_file_compiles(self):
        require_tool(self, shutil.which("clang"), "clang")
        self.compile(*MATRIX_UNITS, "nvptx64")
        left = {str(path.relative_to(ROOT / "cl")) for path in (ROOT / "cl").rglob("*.cl")}
        left -= set(MATRIX_UNITS[0])
        for files, macros in choose([*built_programs(), PIECES]):
            left -= set(files)
            for target in ["nvptx64"] if needs_coherence(macros) else TARGETS:
                with self.subTest(target=target, files=files[len(PRELUDE) :]):
                    self.compile(files, macros, target)
        require_tool(self, not left, f"a test run that builds {sorted(left)}")


if __name__ == "__main__":
    unittest.main()
