"""The rows of `kryla bench`, beside those of kryla_peer or the times in targets.csv."""

import csv
import json
import re
from collections.abc import Iterator

from .machine import ROOT, Json, Machine, json_lines, split_case
from .records import Row, duration

PEER_FAMILIES = re.compile(r"spm|cg|fused/|ic0|ilu0|inner|update|zgemm|vector")
BEYOND_CACHES = 1e8  # bytes


def targets(machine: Machine) -> dict[str, Json]:
    """They, and the peers' times beside them, hold for one kind of card."""
    with (ROOT / "bench" / "targets.csv").open(encoding="utf-8") as file:
        return {
            row["name"]: row for row in csv.DictReader(file) if "H100" in machine.device["name"]
        }


def peer_results(machine: Machine, names: list[str], is_single: bool) -> dict[str, Json]:
    """A row that ends the program is left out, and the program starts again after it."""
    results: dict[str, Json] = {}
    names = [name for name in names if PEER_FAMILIES.match(name)]
    while names and machine.with_peers and machine.device["type"] == "gpu":
        done = machine.run("kryla_peer", *["--single"] * is_single, *names, may_fail=True)
        ended = json_lines(done.stdout)
        results |= {result["name"]: result for result in ended if "peer" in result}
        names = names[len(ended) + 1 :]
        for line in done.stderr.splitlines():
            if "WRONG" in line or "gave status" in line:
                print("kryla_peer:", line)
    return results


def add_facts(row: Row, result: Json) -> None:
    family, share, memory = row.case.split("/")[0], result["share_of_copy"], "memory_ratio"
    if "format" in result and not family.startswith(("ic0", "ilu0")):
        row.facts |= {"Format": result["format"].upper(), "Memory": f"{result[memory]:.2f}"}
        row.expect(result[memory] <= 1.15, "1.15× the memory of CSR")
    streams = family in ("vector", "fused", "fused8", "residual", "spmv", "spmm8")
    if (streams or family in ("inner", "update")) and result["bytes"] > BEYOND_CACHES:
        row.facts["Of copy"] = f"{share:.0%}"
        if streams and result.get("format", "dia") == "dia":
            row.expect(share >= 0.85, "85% of copy")
    if "levels" in result:
        row.facts["Levels"] = str(result["levels"])
    if "precond" in result:
        row.facts["Method"] = f"{result['solver']}, {result['precond']}"
        row.facts["Set-up"] = duration(result["setup_microseconds"] / 1e6)
    if "iterations" in result and family != "cg":
        row.facts["Iterations"] = str(result["iterations"])
    if "device_memory" in result:
        row.facts["Device memory"] = f"{result['device_memory'] / 1e6:.0f} MB"
        row.expect(result["device_memory"] < 2e9, "2 GB")


def own_rows(machine: Machine, cases: list[str], is_single: bool) -> dict[str, Row]:
    names = {case.split()[0]: case for case in cases}
    flags = ["--json", "--data", ".", *["--precision=single"] * is_single]
    done = machine.run("kryla", "bench", *names, *flags, may_fail=True)
    results = {r["name"]: r for r in json.loads(done.stdout or "{}").get("results", [])}
    rows = {}
    for name, case in names.items():
        row = rows[name] = Row(case)
        complaint = re.search(f"{re.escape(name)}: (.*)", done.stderr)
        if complaint or name not in results:
            row.failure = complaint[1] if complaint else f"kryla ended with {done.returncode}"
        else:
            row.seconds = results[name]["microseconds"] / 1e6
            add_facts(row, results[name])
    return rows


def beside_cuda(machine: Machine, cases: list[str]) -> Iterator[Row]:
    goals = targets(machine)
    for is_single in (False, True):
        chosen = [case for case in cases if (split_case(case)[2] == "single") == is_single]
        chosen.sort(key=lambda case: split_case(case)[1])  # a subject's matrix is made once
        rows = own_rows(machine, chosen, is_single) if chosen else {}
        peers = peer_results(machine, list(rows), is_single)
        for name, row in rows.items():
            goal = goals.get(row.case, {})
            if name in peers:
                row.peer, row.peer_seconds = peers[name]["peer"], peers[name]["microseconds"] / 1e6
                machine.note_version("CUDA", peers[name]["cuda"])
            elif goal.get("recorded_peer"):
                row.peer = f"{goal['recorded_peer']}, recorded"
                row.peer_seconds = float(goal["recorded_peer_microseconds"]) / 1e6
            if goal:
                row.expect_time(float(goal["target_microseconds"]) / 1e6)
            yield row
