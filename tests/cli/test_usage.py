"""Help, flags, devices, and the pages that describe them."""

import os
import re
import unittest

from support import ROOT, ProgramTest

FLAG = re.compile(r"^  (?:-\w, )?--([\w-]+)", re.MULTILINE)
OPTION = re.compile(r"--([\w-]+) \[?([^\s\]]+)\]? .*?\(default ([^)]*)\)(?= -|$)")


class Usage(ProgramTest):
    needs_fp64 = False

    def commands(self):
        listing = self.kryla("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
        return [line.split()[0] for line in listing.splitlines()]

    def test_version(self):
        version = re.search(r"project\(kryla VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
        self.assertEqual(self.kryla("--version").stdout, f"kryla {version[1]}\n")

    def test_every_command_and_flag_is_in_the_help_and_the_manual(self):
        self.assertLessEqual({"devices", "info", "multiply", "solve", "bench"}, {*self.commands()})
        overview = (ROOT / "docs" / "command-line.md").read_text()
        manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
        for command in self.commands():
            text = self.kryla(command, "--help").stdout
            self.assertEqual(text, self.kryla("help", command).stdout)
            self.assertTrue(f"`kryla {command}" in overview, f"{command} is not in the manual")
            for flag in FLAG.findall(text.split("Library options:")[0]):
                self.assertTrue(f"--{flag}" in manual, f"{command} --{flag} is not in the manual")

    def test_the_page_of_options_follows_the_table(self):
        text = self.kryla("solve", "--help").stdout.split("Library options:")[1]
        table = {name: rest for name, *rest in OPTION.findall(" ".join(text.split()))}
        self.assertEqual(set(table), set(FLAG.findall(text)))
        table["guess"] = ["zero|x", "zero"]  # the program's --guess takes a file instead
        table["profile"] = ["off|on", "off"]  # and --trace stands for this
        page = {}
        for line in (ROOT / "docs" / "options.md").read_text().splitlines():
            if line.startswith("| `"):
                name, values, preset = (c.strip().replace("`", "") for c in line.split("|")[1:4])
                page[name] = [values.replace(" ", "|"), preset]
        self.maxDiff = None
        self.assertEqual(page, table, "docs/options.md and src/core/options.c differ")

    def test_bad_usage(self):
        for arguments, *words in [
            ([], "Usage", "solve"),
            (["slove"], "slove", "solve"),
            (["solve"], "operand is missing", "A [B]"),
            (["info", "a", "b"], "'b'", "too many"),
            (["solve", "a", "--tolerance", "1"], "--tolerance", "--tol,"),
            (["solve", "a", "-z"], "'-z'"),
            (["solve", "a", "--tol"], "--tol needs a value"),
            (["solve", "a", "--json=1"], "--json takes no value"),
            (["solve", "a", "--solver", "lsqr"], "lsqr", "bicgstab"),
            (["solve", "a", "--tol", "-1"], "tol=-1"),
            (["solve", "a", "--maxit", "1.5"], "whole number"),
            (["solve", "a", "tol=1e-3"], "--tol=1e-3"),
            (["info", "a", "--solver", "cg"], "unknown flag", "--format"),
            (["levels", "--precision", "single"], "unknown flag", "--device"),
            (["info", "absent.mtx"], "absent.mtx"),
            (["info", "--", "--json"], "--json"),
            (["bench", "nothing"], "no row matches", "--list"),
        ]:
            with self.subTest(arguments):
                self.refuses(arguments, 2, *words)

    def test_a_value_cannot_bring_in_another_option(self):
        for value in ["1 solver=cg", '1" solver="cg', "1' solver='cg", "1,solver=cg"]:
            self.refuses(["solve", "a", "--tol", value], 2, f"tol={value}: expected")
        self.refuses(["devices", "--device", "\"'"], 2, "quotation")

    def test_devices(self):
        devices = self.json("devices")["devices"]
        (chosen,) = [d for d in devices if d["default"]]
        self.assertIn(f"* {chosen['index']}  {chosen['name']}", self.kryla("devices").stdout)
        for wanted in [chosen["index"], chosen["name"]]:
            again = self.json("devices", "--device", wanted, env={"KRYLA_DEVICE": "abacus"})
            self.assertEqual(
                [d["name"] for d in again["devices"] if d["default"]], [chosen["name"]]
            )

    def test_a_device_that_is_not_there(self):
        self.refuses(["info", "poisson5:3", "--device", "an abacus"], 3, "'an abacus'")
        self.refuses(["info", "poisson5:3"], 3, "abacus", env={"KRYLA_DEVICE": "abacus"})
        self.assertIn("no device matches", self.kryla("devices", "--device=99", status=3).stderr)

    def test_without_any_device_every_command_says_what_to_install(self):
        nowhere = {"OCL_ICD_VENDORS": str(self.folder), "OCL_ICD_FILENAMES": ""}
        with_matrix = [[command, "poisson5:3"] for command in ("info", "multiply", "solve")]
        for arguments in [["devices"], ["bench"], *with_matrix]:
            self.refuses(arguments, 3, "driver", "PoCL", env=nowhere)

    @unittest.skipUnless(os.path.exists("/dev/full"), "needs /dev/full")
    def test_lost_results_are_a_failure(self):
        with open("/dev/full", "w") as full:
            self.refuses(["devices"], 3, "standard output", stdout=full)


if __name__ == "__main__":
    unittest.main()
