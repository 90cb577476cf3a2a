"""./dev bench measures, saves and renders. No test depends on a time."""

import csv
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

import kryla

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["KRYLA_LIBRARY"]).resolve().parent
PAGE = """Before.
<!-- bench files -->
old table
<!-- end -->
<!-- bench petsc -->
another machine's table
<!-- end -->
"""


class Suite(unittest.TestCase):
    def setUp(self):
        if not kryla.default_context().device["has_fp64"]:
            self.skipTest("the device has no double precision")
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def bench(self, *arguments, status=0, **environment):
        command = [sys.executable, "-B", "-m", "bench.suite", "--build", BUILD, *arguments]
        done = subprocess.run(
            command, cwd=ROOT, env=os.environ | environment, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout

    def rows(self, section):
        return json.loads((self.folder / f"{section}.json").read_text("utf-8"))["rows"]

    def test_every_target_is_a_case_and_every_section_has_a_table(self):
        sections = dict(line.split(": ", 1) for line in self.bench("--list").splitlines())
        cases = {case for listed in sections.values() for case in listed.split(", ")}
        with (ROOT / "bench" / "targets.csv").open(encoding="utf-8") as file:
            self.assertLessEqual({target["name"] for target in csv.DictReader(file)}, cases)
        manual = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
        self.assertEqual([name for name in sections if f"<!-- bench {name} -->" not in manual], [])

    def test_sections_are_measured_or_skipped(self):
        cases = ["--case=spmv/long*", "--case=cg/*"]
        flags = ["--small", "--no-peers", "--results", self.folder]
        printed = self.bench("survey", "scipy", *cases, *flags)
        (product,), (steps,) = self.rows("survey"), self.rows("scipy")
        self.assertEqual((product["case"], product["failure"]), ("spmv/longrows:301", ""))
        self.assertGreater(product["seconds"], 0)
        self.assertGreater(steps["peer_seconds"], 0)
        self.assertIn("| scipy | `cg/rough7:15` |", printed)
        self.assertIn("cpr is skipped", self.bench("cpr", "--case=*", "--results", self.folder))
        self.assertFalse((self.folder / "cpr.json").exists())

    def test_a_failure_is_recorded_and_ends_no_other_section(self):
        flags = ["--small", "--no-peers", "--results", self.folder]
        printed = self.bench(
            "products", "files", *flags, status=1, KRYLA_KERNEL_DIR=str(self.folder)
        )
        self.assertIn("FAILED in products", printed)
        self.assertTrue(all(row["failure"] for row in self.rows("products") + self.rows("files")))
        self.assertRegex(printed, r"Of 4 cases with a peer, .* \*\*failed in 4\*\*")
        self.assertIn("| products | `spmv/rough7:9` | **failed** |", printed)

    def test_saved_results_replace_only_their_tables(self):
        if not importlib.util.find_spec("matplotlib") and "KRYLA_REQUIRE_TOOLS" not in os.environ:
            self.skipTest("this needs matplotlib")
        page = self.folder / "page.md"
        page.write_text(PAGE, "utf-8")
        self.bench("files", "--small", "--results", self.folder)
        self.bench("--render", "--results", self.folder, "--docs", self.folder)
        text = page.read_text("utf-8")
        self.assertIn("| `read/rough7:9` |", text)
        self.assertNotIn("old table", text)
        self.assertTrue(
            text.startswith("Before.") and text.endswith(PAGE[PAGE.index("<!-- end") :])
        )
        self.assertTrue(
            ElementTree.parse(self.folder / "performance.svg").getroot().tag.endswith("svg")
        )
        saved = json.loads((self.folder / "files.json").read_text("utf-8"))
        for count, row in enumerate(saved["rows"], 1):
            row["failure"] = "its result is wrong"
            (self.folder / "files.json").write_text(json.dumps(saved), "utf-8")
            self.bench("--render", "--results", self.folder, "--docs", self.folder, status=1)
            self.assertIn(f"{count} failed", (self.folder / "performance.svg").read_text("utf-8"))


if __name__ == "__main__":
    unittest.main()
