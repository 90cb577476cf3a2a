"""What is measured. Each section is one table of the manual, between markers with its name."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from . import commands, interfaces, krylov, multigrid
from .device import beside_cuda
from .machine import Machine
from .records import Row


@dataclass
class Section:
    name: str
    measure: Callable[[Machine, list[str]], Iterable[Row]]
    cases: list[str]
    small: list[str]  # the cases of --small
    topics: dict[str, str] = field(default_factory=dict)  # the chart's line, by a case's start
    needs: tuple[str, ...] = ()  # programs of the build, or Python modules
    device: str = "gpu"  # or "cpu", or "any"
    is_one_core: bool = False  # and timed by CPU time
    is_rehearsed: bool = True  # worth it where a case builds many kernels

    def topic_of(self, case: str) -> str:
        return next((topic for start, topic in self.topics.items() if case.startswith(start)), "")


def each(families: str, subjects: str, *variants: str) -> list[str]:
    return [
        f"{family}/{subject} {variant}".strip()
        for family in families.split()
        for subject in subjects.split()
        for variant in variants or [""]
    ]


CUDA = ("kryla_peer",)
AMG_MODELS = (
    "poisson7:64 poisson7:128 poisson7:256 poisson27:128 poisson5:2048 rough7:160 shuffled7:160"
)
HARD = "anisotropic:{0} layered:{0} convective:{0} rotated:{1} triangles:{2} elasticity:{3}"
VECTOR_OPERATIONS = """set scale axpy three-terms product vmul squared-modulus subtract add-and-dot
    dot dot-unconjugated sum norm1 norm2 norm-max gather scatter scatter-add prolong restrict
    correct axpy:c128 dot:f32x8"""
SMALL_SYSTEMS = [
    *each("cg", "rough7:15 mesh:3001", "", "new"),
    *each("minres", "mesh:3001", "", "new"),
    *each("bicgstab gmres", "convective:15", "", "new"),
    *each("auto", "rough7:15 poisson5:55 mesh:3001 convective:15", "new"),
]
LANGUAGES = "product-on-device product-of-arrays cg gmres"

SECTIONS = [
    Section(
        "products",
        beside_cuda,
        each("spmv", "poisson7:256 poisson27:128 rough7:160 shuffled7:160 spline5:500 block7:100")
        + each("spmm8", "rough7:160 shuffled7:160")
        + each("cg", "rough7:32 poisson7:64 poisson7:128 poisson7:256 rough7:160 shuffled7:160"),
        each("spmv cg", "rough7:9"),
        {"spm": "Products, models · cuSPARSE", "cg": "CG step, models · cuSPARSE"},
        CUDA,
    ),
    Section(
        "survey",
        beside_cuda,
        each("spmv", "rough7:10 rough7:37 rough7:369 convective:101 spline3:401 spline8:173")
        + each("spmv", "mesh:3001 mesh:70001 mesh:900001 scrambled:900001 complex:500009")
        + each("spmv", "powerlaw:700001 longrows:40009 blocks2:200003 elasticity:24")
        + each("spmv", "blocks4:50021 blocks5:30011 blocks6:20011 blocks7:20011 blocks8:10007")
        + each("spmv", "poisson5:4001 poisson27:199")
        + each("spmv", "rough7:161 poisson7:255 mesh:900001 complex:500009", "single")
        + each("spmm8", "mesh:900001 powerlaw:700001")
        + each("cg", "rough7:10 rough7:369 mesh:3001 mesh:70001 mesh:900001 scrambled:900001"),
        each("spmv", "powerlaw:301 longrows:301 blocks5:101 spline3:9 complex:101")
        + each("spmv", "mesh:101", "single"),
        {"spm": "Products, survey · cuSPARSE", "cg": "CG step, survey · cuSPARSE"},
        CUDA,
    ),
    Section(
        "krylov",
        krylov.beside_cupy,
        each("cg minres", "rough7:101 mesh:900001")
        + each("bicgstab gmres", "convective:101 complex:500009")
        + each("cg", "rough7:101 mesh:900001", "new")
        + each("bicgstab", "convective:101", "new"),
        each("cg", "rough7:15"),
        {"": "Krylov solves · CuPy"},
        ("cupy",),
    ),
    Section(
        "small-gpu",
        krylov.small_beside_scipy,
        SMALL_SYSTEMS,
        each("auto", "rough7:9", "new"),
        {"": "3000 unknowns · SciPy"},
    ),
    Section(
        "factors",
        beside_cuda,
        each("ic0-analyse ic0-factor ic0-apply ilu0-factor ilu0-apply", "block7:100")
        + each("ic0-factor ic0-apply", "mesh:900001")
        + each("ilu0-analyse ilu0-factor ilu0-apply", "mesh:900001")
        + each("ilu0-factor ilu0-apply", "scrambled:900001 mesh:70001 blocks5:30011"),
        each("ilu0-analyse ilu0-apply", "blocks5:101"),
        {"": "IC0 and ILU0 · cuSPARSE"},
        CUDA,
    ),
    Section(
        "multigrid",
        beside_cuda,
        each("amg-total amg-solve", AMG_MODELS),
        each("amg-total", "poisson7:12"),
        {"": "Multigrid and CPR · AmgX, recorded"},
    ),
    Section(
        "cpr",
        beside_cuda,
        each("cpr-total cpr-step", "nornefield"),
        each("cpr-total", "block7:6"),
        {"": "Multigrid and CPR · AmgX, recorded"},
    ),
    Section(
        "multigrid-survey",
        beside_cuda,
        each("amg-total", "rough7:101 mesh:70001 mesh:900001 scrambled:900001")
        + each("amg-total", HARD.format(101, 1001, 200003, 24)),
        each("amg-total", HARD.format(9, 21, 501, 2)),
    ),
    Section(
        "memory",
        multigrid.memory,
        each("amg", "poisson5:1024 rough7:101 mesh:900001", "", "many"),
        each("amg", "poisson7:12"),
        is_rehearsed=False,
    ),
    Section(
        "kernels",
        beside_cuda,
        each("vector", VECTOR_OPERATIONS)
        + each("fused", "poisson7:256 rough7:160 shuffled7:160 block7:100")
        + each("fused8", "rough7:160")
        + each("residual", "block7:100"),
        each("fused", "rough7:9"),
        {"vector": "Vector operations · cuBLAS", "fused": "Fused products · cuSPARSE"},
        CUDA,
        is_rehearsed=False,
    ),
    Section(
        "dense",
        beside_cuda,
        each("zgemm", "512x16 500x4 99x60")
        + each("inner update", "30x1 4x4 16x16 48x48 12x12:c128"),
        each("inner", "3x2"),
        {"": "Dense products · cuBLAS"},
        CUDA,
    ),
    Section(
        "scatter",
        beside_cuda,
        each("scatter-solve scatter-process", "B1 B2"),
        each("scatter-solve", "tiny"),
        {"": "Scattering · hex-ecs, recorded"},
        is_rehearsed=False,
    ),
    Section(
        "orders",
        commands.orders,
        each("order5", "medium large") + each("order4 order8", "large"),
        each("order5 order6", "tiny"),
        is_rehearsed=False,
    ),
    Section(
        "command",
        commands.solve_commands,
        each("small", "poisson7:20 mesh:3001 convective:15")
        + each("large", "mesh:900001")
        + each("cold", "poisson7:100"),
        each("small", "rough7:9"),
        is_rehearsed=False,
    ),
    Section(
        "files",
        commands.files,
        each("read", "rough7:101 mesh:900001") + each("write", "rough7:101"),
        each("read write", "rough7:9"),
        {"": "CPU: Matrix Market files · SciPy"},
        device="any",
        is_rehearsed=False,
    ),
    Section(
        "languages",
        interfaces.languages,
        each(LANGUAGES, "rough7:101", "fortran", "python"),
        each(LANGUAGES, "rough7:9", "fortran", "python"),
        needs=("kryla_calls_c", "kryla_calls_fortran"),
    ),
    Section(
        "plug-in",
        interfaces.beside_petsc,
        each("plug-in", "poisson7:80 rough7:80 shuffled7:80 rough7:128"),
        each("plug-in", "block7:6"),
        needs=("kryla_petsc_bench",),
        is_rehearsed=False,
    ),
    Section(
        "team",
        interfaces.team,
        each("cg", "rough7:128 rough7:256"),
        each("cg", "rough7:15"),
        needs=("kryla_team_bench",),
    ),
    Section(
        "small-cpu",
        krylov.small_beside_scipy,
        SMALL_SYSTEMS,
        each("minres", "mesh:101"),
        {"": "CPU: 3000 unknowns · SciPy"},
        device="cpu",
    ),
    Section(
        "boomeramg",
        multigrid.beside_boomeramg,
        each("amg-total", "poisson7:80 rough7:80 poisson27:64 poisson5:1024 triangles:200003"),
        each("amg-total", "poisson7:12"),
        {"": "CPU: multigrid · BoomerAMG"},
        ("kryla_boomeramg",),
        "cpu",
    ),
    Section(
        "scipy",
        krylov.steps_beside_scipy,
        each("cg", "poisson7:64 rough7:64 mesh:70001")
        + each("minres", "rough7:64")
        + each("bicgstab gmres", "convective:64 complex:70001"),
        each("cg", "rough7:15") + each("gmres", "convective:15"),
        {"": "CPU: Krylov steps · SciPy"},
        device="cpu",
        is_one_core=True,
        is_rehearsed=False,
    ),
    Section(
        "petsc",
        interfaces.beside_petsc,
        each("spmv cg", "poisson5:512 poisson7:64 rough7:64 block7:32 shuffled7:64 mesh:70001")
        + each("plug-in", "poisson7:64 shuffled7:64"),
        each("spmv cg plug-in", "block7:6"),
        {"plug-in": "", "": "CPU: products and CG · PETSc"},
        ("kryla_petsc_bench",),
        "cpu",
        is_one_core=True,
        is_rehearsed=False,
    ),
    Section(
        "growth",
        commands.growth,
        each("read dia ilu0 amg", "rough7:80") + ["sell/shuffled7:80", "cpr/block7:56"],
        each("read", "rough7:20"),
        device="cpu",
        is_one_core=True,
        is_rehearsed=False,
    ),
    Section(
        "iterations",
        multigrid.iterations,
        each("amg", HARD.format(64, 512, 200003, 16)),
        each("amg", "convective:9 elasticity:2"),
        needs=("pyamg",),
        device="cpu",
        is_rehearsed=False,
    ),
]
