"""The kernel cache and the output under faults, and the stored settings."""

import ctypes
import json
import os
import signal
import subprocess
import time
import unittest

from support import PROGRAM, ProgramTest

MULTIPLY = ["multiply", "poisson5:4", "--format", "csr", "--precision", "single"]


def obey_permissions():
    """Root, as in a container, gives up its right to write to any folder."""
    drop_capability, override_permissions = 24, 1
    if os.geteuid() == 0:
        ctypes.CDLL(None).prctl(drop_capability, override_permissions, 0, 0, 0)


class FaultTest(ProgramTest):
    needs_fp64 = False

    def multiply(self, cache="cache", **more):
        """The number of programs that were built from source."""
        env = {"KRYLA_CACHE_DIR": str(self.folder / cache)}
        log = self.kryla(*MULTIPLY, "-o", "y.mtx", "-v", "2", env=env, **more).stderr
        self.assert_product("y.mtx")
        return log.count("built in")

    def assert_product(self, name):
        edge = [1, 0, 0, 1]
        self.assertEqual(self.read_vectors(name), [[a + b for a in edge for b in edge]])

    def entries(self):
        return sorted((self.folder / "cache").iterdir())

    def test_eight_processes_share_an_empty_cache(self):
        env = {**os.environ, "KRYLA_CACHE_DIR": str(self.folder / "cache")}
        self.kryla(*MULTIPLY, "-o", "y.mtx")  # fills the driver's own cache, to save time
        commands = [[PROGRAM, *MULTIPLY, "-o", f"y{k}.mtx"] for k in range(8)]
        runs = [
            subprocess.Popen(c, cwd=self.folder, env=env, stdout=subprocess.DEVNULL)
            for c in commands
        ]
        self.assertEqual([run.wait(600) for run in runs], [0] * 8)
        for k in range(8):
            self.assert_product(f"y{k}.mtx")
        self.assertEqual({entry.suffix for entry in self.entries()}, {".bin"})
        self.assertEqual((self.folder / "cache").stat().st_mode & 0o077, 0)
        self.assertEqual(self.multiply(), 0)

    def test_damaged_entries_are_rebuilt(self):
        built = self.multiply()
        first, second, *rest = self.entries()
        first.write_bytes(second.read_bytes())  # sound, but of another program
        for entry in [second, *rest]:
            content = bytearray(entry.read_bytes())
            content[len(content) // 2] ^= 1
            entry.write_bytes(content)
        self.assertEqual(self.multiply(), built)
        self.assertEqual(self.multiply(), 0)

    def test_a_full_disk_costs_only_builds(self):
        built = self.multiply()
        for entry in self.entries():
            entry.unlink()
            entry.symlink_to("/dev/full")
        self.assertEqual(self.multiply(), built)

    def test_unusable_folders_are_left_alone(self):
        (self.folder / "file").touch()
        self.assertGreater(self.multiply("file/cache"), 0)
        cache = self.folder / "cache"
        cache.mkdir(0o500)
        self.assertGreater(self.multiply(preexec_fn=obey_permissions), 0)
        self.assertEqual(self.entries(), [])
        cache.chmod(0o700)
        self.multiply()
        cache.chmod(0o500)
        self.assertEqual(self.multiply(preexec_fn=obey_permissions), 0)
        cache.chmod(0o777)  # anyone could have planted code here
        self.assertGreater(self.multiply(), 0)

    def test_the_oldest_entries_make_room(self):
        cache = self.folder / "cache"
        cache.mkdir(0o700)
        names = [f"{k:032x}.bin" for k in range(6)] + [f"{0:032x}.bin.1-2.part", "thesis.bin"]
        for age, name in enumerate(names):
            with open(cache / name, "wb") as file:
                file.truncate(100 << 20)
            os.utime(cache / name, (1e9 - age, 1e9 - age))
        self.multiply()
        left = [name for name in names if (cache / name).exists()]
        self.assertEqual(left, [*names[:2], "thesis.bin"])
        self.assertEqual(self.multiply(), 0)

    def test_a_kill_leaves_the_earlier_output(self):
        output = self.folder / "y.mtx.gz"
        output.write_text("earlier")
        command = [PROGRAM, "multiply", "rough7:70", *MULTIPLY[2:], "-o", output]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as run:
            while run.poll() is None and not any(self.folder.glob("*.part")):
                time.sleep(0.001)
            run.kill()
        self.assertEqual(run.returncode, -signal.SIGKILL)
        self.assertEqual(output.read_text(), "earlier")

    def test_output_to_a_log_keeps_the_log(self):
        with open(self.folder / "log", "w") as log:
            print("earlier", file=log, flush=True)
            self.kryla(*MULTIPLY, "-o", "/dev/stdout", stdout=log)
            print("later", file=log)
        self.assertRegex((self.folder / "log").read_text(), r"(?s)^earlier\n.*%%Matrix.*later\n$")

    def test_tuned_settings_are_stored_and_used(self):
        env = {"KRYLA_CONFIG_DIR": str(self.folder / "new" / "config"), "KRYLA_TRAITS": "fp64=no"}
        tuned = self.json("tune", "--size", "6", env=env)
        path = self.folder / "new" / "config" / "devices.json"
        stored = json.loads(path.read_text())
        self.assertEqual(stored["format"], 1)
        self.assertEqual("".join(d["traits"] for d in stored["devices"]), tuned["traits"])

        other = {"name": "another card", "traits": "unroll=5"}
        own = {"name": tuned["device"], "traits": "unroll=3"}
        path.write_text(json.dumps({"format": 1, "devices": [own, other]}))
        self.assertIn("unroll=3", self.json("check", "vector/real", env=env)["traits"])
        self.kryla("tune", "--reset", env=env)
        self.assertEqual(json.loads(path.read_text())["devices"], [other])
        for content, words in [('{"format": 2, "devices": []}', "format 2"), ("{", "damaged")]:
            path.write_text(content)
            self.refuses(["tune", "--reset"], 2, str(path), words, env=env)
            self.assertEqual(path.read_text(), content)


if __name__ == "__main__":
    unittest.main()
