"""The machine being measured: its programs, its devices and its clock."""

import json
import os
import platform
import re
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
Json = dict[str, Any]


def split_case(case: str) -> tuple[str, str, str]:
    """A case is FAMILY/SUBJECT, and then perhaps a variant after a space."""
    family, _, rest = case.partition("/")
    subject, _, variant = rest.partition(" ")
    return family, subject, variant


def cores() -> int:
    return len(os.sched_getaffinity(0))


def host() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text("utf-8"))
    name = re.sub(r"\((R|TM)\)", "", model[1]) if model else platform.machine()
    return f"{cores()} core{'s' * (cores() > 1)} of an {name}"


def json_lines(text: str) -> list[Json]:
    return [json.loads(line) for line in text.splitlines() if line.startswith("{")]


@dataclass
class Machine:
    build: Path
    folder: Path  # has the matrices, each in a file named as its subject
    data: Path | None
    patience: int
    is_small: bool
    with_peers: bool
    clock: Callable[[], float] = time.perf_counter
    deadline: float | None = None  # of the section that runs, by time.monotonic
    device: Json = field(default_factory=dict)  # likewise
    software: list[str] = field(default_factory=list)  # likewise

    def note_version(self, name: str, version: str) -> None:
        if f"{name} {version}" not in self.software:
            self.software.append(f"{name} {version}")

    def run(
        self, program: str, *arguments: str | Path, may_fail: bool = False, **environment: str
    ) -> subprocess.CompletedProcess[str]:
        """Runs a program of the build, or else one on the PATH."""
        built = self.build / program
        done = subprocess.run(
            [built if built.exists() else program, *arguments],
            cwd=self.folder,
            env=os.environ | environment,
            timeout=self.deadline and self.deadline - time.monotonic(),
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode and not may_fail:
            raise RuntimeError(f"{program} ended with {done.returncode}: {done.stderr[-500:]}")
        return done

    def kryla(self, *arguments: str | Path, **environment: str) -> Json:
        return json.loads(
            self.run("kryla", *arguments, "--json", may_fail=False, **environment).stdout
        )

    def time(self, call: Callable[[], Any], enough: float = 0.2) -> tuple[float, Any]:
        """The median seconds of three to nine calls after a first, and the last result."""
        result = call()
        seconds: list[float] = []
        while len(seconds) < 3 or (len(seconds) < 9 and sum(seconds) < enough):
            start = self.clock()
            result = call()
            seconds.append(self.clock() - start)
        return statistics.median(seconds), result
