"""Every format check and linter. `./dev lint` installs them and runs this."""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

FOLDERS = [".ci", "bench", "cl", "cmake", "data", "examples", "include", "src", "tests"]
LAYERS = ["core", "runtime", "vector", "matrix", "precond", "solver", "io"]
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
KERNEL_FILE = re.compile(r'"(\w+)/[\w/]+\.cl"')
# The calls of a library, and the one place under src/ that may make them.
CONFINED = {r"\bcl[A-Z]\w+\(": "src/runtime", r"\bCLBlast\w+\(": "src/vector/dense_clblast.c"}


def files(*suffixes: str) -> list[Path]:
    return sorted(p for top in FOLDERS for p in Path(top).rglob("*") if p.suffix in suffixes)


def passes(*command: str | Path) -> bool:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        print(done.stdout + done.stderr, flush=True)
    return done.returncode == 0


def layer_faults(path: Path) -> Iterator[str]:
    """A layer sees itself and those before it. All else sees its own folder and include/."""
    folder = path.parts[1] if path.parts[0] == "src" else path.parts[0]
    allowed = LAYERS[: LAYERS.index(folder) + 1] if folder in LAYERS else [folder]
    text = path.read_text(encoding="utf-8")
    for header in INCLUDE.findall(text):
        parts = header.split("/")
        if ".." in parts or (parts[0] not in allowed and Path("src", header).is_file()):
            yield f"{path}: {folder}/ may not include {header}"
    for kernels in sorted(set(KERNEL_FILE.findall(text)) - {*allowed, "prelude"}):
        yield f"{path}: {folder}/ may not use the kernels of cl/{kernels}"
    for calls, place in CONFINED.items() if path.parts[0] == "src" else ():
        if (call := re.search(calls, text)) and not path.is_relative_to(place):
            yield f"{path}: only {place} may call {call[0]})"


def check_layers() -> bool:
    sources = [p for p in files(".c", ".h", ".cu") if p.parts[0] != "tests"]
    faults = [fault for path in sources for fault in layer_faults(path)]
    for fault in faults:
        print(fault)
    return not faults


def check_tidy(build: Path, jobs: int) -> bool:
    database = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    built = {Path(entry["file"]).resolve(): entry for entry in database}
    # One command a file: on a second one in the same process, the analyser misreads va_start.
    once = build / "tidy"
    once.mkdir(exist_ok=True)
    (once / "compile_commands.json").write_text(json.dumps([*built.values()]), encoding="utf-8")
    sources = [p for p in files(".c") if p.resolve() in built]
    if left_out := [str(p) for p in files(".c") if p not in sources]:
        print("not part of this build, so left out:", *left_out)
    with ThreadPoolExecutor(jobs) as pool:
        results = list(pool.map(lambda p: passes("clang-tidy", "--quiet", "-p", once, p), sources))
    return all(results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="has compile_commands.json")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("names", nargs="*", metavar="CHECK", help="run only these")
    args = parser.parse_args()

    python = [sys.executable, "-m"]
    typed = [p for p in files(".py") if p.parts[0] != "tests"]
    c_like = files(".c", ".h", ".cl", ".cu")
    checks: dict[str, Callable[[], bool]] = {
        "clang-format": lambda: passes("clang-format", "--dry-run", "--Werror", *c_like),
        "layers": check_layers,
        "shellcheck": lambda: passes("shellcheck", "dev", ".ci/run", *files(".sh")),
        "ruff": lambda: passes(*python, "ruff", "check", *files(".py")),
        "ruff-format": lambda: passes(*python, "ruff", "format", "--diff", *files(".py")),
        "mypy": lambda: passes(*python, "mypy", *typed),
        "clang-tidy": lambda: check_tidy(args.build, args.jobs),
    }
    if set(args.names) - set(checks):
        parser.error(f"the checks are {', '.join(checks)}")
    failed = []
    for name in args.names or checks:
        print(f"== {name}", flush=True)
        if not checks[name]():
            failed.append(name)
    print(f"failed: {', '.join(failed)}" if failed else "all checks passed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
