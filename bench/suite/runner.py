"""Runs sections, each in a process of its own: a crash or a hang then costs no other section."""

import contextlib
import datetime
import importlib.util
import multiprocessing
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from dataclasses import replace
from fnmatch import fnmatch
from functools import partial
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

import kryla

from . import matrices, records, tables
from .machine import Json, Machine, cores, host, split_case
from .records import Record, Row
from .sections import SECTIONS, Section

Task = Callable[[], None]
CORES_TO_REHEARSE = 8


def choose(names: list[str], globs: list[str] | None, is_small: bool) -> list[Section]:
    known = {section.name: section for section in SECTIONS}
    if unknown := set(names) - set(known):
        sys.exit(f"no section is named {min(unknown)}; they are {', '.join(known)}")
    chosen = []
    for section in map(known.__getitem__, names or known):
        cases = section.small if is_small else section.cases
        if cases := [case for case in cases if any(fnmatch(case, g) for g in globs or "*")]:
            chosen.append(replace(section, cases=cases))
    return chosen or sys.exit("no case matches; --list shows them")


def run_apart(tasks: list[Task], at_once: int) -> None:
    """This process never opens a device, so it can fork."""
    running: dict[Any, Any] = {}
    while tasks or running:
        while tasks and len(running) < at_once:
            sys.stdout.flush()
            process = multiprocessing.get_context("fork").Process(target=tasks.pop(0))
            process.start()
            running[process.sentinel] = process
        for ended in wait(list(running)):
            running.pop(ended).join()


def find_device(machine: Machine, devices: list[Json], section: Section) -> Json | None:
    fitting = [d for d in devices if d["fp64"] and section.device in ("any", d["type"])]
    if machine.is_small:
        fitting = fitting or devices
    return max(fitting, key=lambda device: device["default"], default=None)


def what_is_missing(machine: Machine, section: Section) -> str:
    if not machine.device:
        return f"a {section.device.upper()} with double precision"
    missing = [
        name
        for name in section.needs
        if not (machine.build / name).exists() and not importlib.util.find_spec(name)
    ]
    if machine.data is None and any("nornefield" in case for case in section.cases):
        missing.append("--data")
    if not machine.with_peers or machine.device["type"] != "gpu":
        missing = [name for name in missing if name not in ("kryla_peer", "cupy")]
    return " and ".join(missing)


def enter(machine: Machine, section: Section) -> None:
    """Turns the calling process into one that measures `section`."""
    machine.deadline = time.monotonic() + machine.patience
    signal.alarm(machine.patience + 2)
    os.environ["KRYLA_DEVICE"] = str(machine.device["index"])
    os.chdir(machine.folder)
    if section.is_one_core:
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        for name in ("POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT", "OPENBLAS_NUM_THREADS"):
            os.environ[name] = "1"
        machine.clock = time.process_time


def rehearse(machine: Machine, section: Section, cases: list[str]) -> None:
    enter(machine, section)
    with contextlib.suppress(Exception):  # the measurement will meet it again
        list(section.measure(replace(machine, with_peers=False), cases))


def rehearsals(plan: list[tuple[Machine, Section]], on_files: bool) -> Iterator[Task]:
    """Side by side, these fill the kernel cache, which the measurements would do one by one."""
    for machine, section in plan if cores() >= CORES_TO_REHEARSE else []:
        groups: dict[str, list[str]] = {}
        for case in section.cases if section.is_rehearsed else []:
            subject = split_case(case)[1]
            if matrices.is_file(subject) == on_files and subject not in matrices.HUGE:
                is_slow = section.device == "cpu"  # PoCL's builds are worth more processes
                groups.setdefault(case.split()[0] if is_slow else subject, []).append(case)
        yield from (partial(rehearse, machine, section, cases) for cases in groups.values())


def prepare(machine: Machine, plan: list[tuple[Machine, Section]]) -> None:
    subjects = {split_case(case)[1] for _, section in plan for case in section.cases}
    files = sorted(filter(matrices.is_file, subjects), key=matrices.size_of, reverse=True)
    writes: list[Task] = [partial(matrices.write, machine, subject) for subject in files]
    run_apart([*writes, *rehearsals(plan, False)], cores())
    run_apart([*rehearsals(plan, True)], cores())


def unmeasured(section: Section, case: str) -> Row:
    return Row(case, topic=section.topic_of(case), failure="its section ended early")


def measure(machine: Machine, section: Section, results: Path) -> None:
    enter(machine, section)
    device, today = machine.device, datetime.date.today().isoformat()
    is_gpu = device["type"] == "gpu"
    machine.note_version("Kryla", kryla.__version__)
    machine.note_version("driver" if is_gpu else "PoCL", device["driver"])
    hardware = f"{device['name']} with {host()}" if is_gpu else host()
    place = [known.name for known in SECTIONS].index(section.name)
    rows = {case: unmeasured(section, case) for case in section.cases}
    record = Record(section.name, place, hardware, machine.software, today, [*rows.values()])
    record.save(results)
    try:
        for row in section.measure(machine, section.cases):
            row.topic = rows[row.case].topic
            rows[row.case] = row
            record.rows = [*rows.values()]
            record.save(results)
    except Exception:
        traceback.print_exc()


def run(machine: Machine, sections: list[Section], results: Path) -> list[Record]:
    devices, results = machine.kryla("devices")["devices"], results.resolve()
    plan = []
    for section in sections:
        own = replace(machine, device=find_device(machine, devices, section) or {}, software=[])
        if missing := what_is_missing(own, section):
            print(f"{section.name} is skipped: it needs {missing}")
        else:
            plan.append((own, section))
    start = time.monotonic()
    prepare(machine, plan)
    print(f"Making matrices and kernels took {time.monotonic() - start:.0f} s")
    measured = []
    for own, section in plan:
        start = time.monotonic()
        run_apart([partial(measure, own, section, results)], 1)
        measured.append(records.load(results / f"{section.name}.json"))
        print(f"\n## {section.name}, {time.monotonic() - start:.0f} s\n")
        print(tables.section_table(measured[-1]), flush=True)
    return measured
