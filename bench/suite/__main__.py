"""Measures Kryla beside its peers, and rewrites the tables and the chart of the manual."""

import argparse
import os
import sys
import tempfile
from pathlib import Path
from unittest import mock

from . import records, tables
from .machine import ROOT, Machine


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help="those to measure; by default all")
    add("--list", action="store_true", help="print the sections and their cases")
    add("--case", action="append", metavar="GLOB", help="run only these, as a trial")
    add("--small", action="store_true", help="a trial with tiny cases, on any device")
    add("--no-peers", action="store_true", help="a trial without cuSPARSE and cuBLAS")
    add("--no-render", action="store_true", help="only measure and save")
    add("--render", action="store_true", help="only write the tables and chart of saved results")
    add("--build", type=Path, default=ROOT / "build", metavar="DIR")
    add("--data", type=Path, metavar="DIR", help="has nornefield_matrix.npz and nornefield_rhs.npy")
    add("--results", type=Path, metavar="DIR", help="bench/results; a trial keeps none unasked")
    add("--docs", type=Path, metavar="DIR", help="docs; a trial rewrites none unasked")
    add("--patience", type=int, default=600, metavar="SECONDS", help="for each section (600)")
    return parser.parse_args()


def measure(args: argparse.Namespace, folder: Path, results: Path) -> list[records.Record]:
    build = args.build.resolve()
    if not (build / "kryla").exists():
        sys.exit(f"{build} has no kryla: run ./dev build")
    sys.path.insert(0, str(ROOT / "src" / "bindings" / "python"))
    # Idle BLAS threads spin, and would count as CPU time. No peer in Python could use them.
    with mock.patch.dict(
        os.environ, KRYLA_LIBRARY=str(build / "libkryla.so"), OPENBLAS_NUM_THREADS="1"
    ):
        from . import runner

    sections = runner.choose(args.sections, args.case, args.small)
    if args.list:
        for section in sections:
            print(f"{section.name}: {', '.join(section.cases)}")
        sys.exit()
    data = args.data and args.data.resolve()
    machine = Machine(build, folder, data, args.patience, args.small, not args.no_peers)
    try:
        return runner.run(machine, sections, results)
    except RuntimeError as error:  # a section catches its own
        sys.exit(str(error))


def main() -> int:
    args = parse_arguments()
    is_trial = args.small or args.case or args.no_peers
    docs = args.docs or (None if is_trial else ROOT / "docs")
    with tempfile.TemporaryDirectory(prefix="kryla-bench-") as folder:
        results = args.results or (Path(folder) if is_trial else ROOT / "bench" / "results")
        shown = records.load_all(results) if args.render else measure(args, Path(folder), results)
        print(tables.ranking(shown))
        if docs and not args.no_render:
            from . import chart  # matplotlib need not be where one only measures

            saved = records.load_all(results)
            tables.rewrite(docs, saved)
            chart.draw(docs / "performance.svg", saved)
    return int(any(row.failure for record in shown for row in record.rows))


if __name__ == "__main__":
    sys.exit(main())
