"""kryla levels. Ten-digit energies are from an independent implementation in NumPy."""

import unittest

from support import ProgramTest


class Levels(ProgramTest):
    def levels(self, arguments, **more):
        return self.json("levels", *arguments.split(), **more)

    def test_bound_levels_match_the_reference(self):
        for arguments, energy in [
            ("--Z 2", -2.8790287547),
            ("--Z 2 --spin 1", -2.1742648562),
            ("--Z 2 --nL 1", -2.9005162064),
            ("--Z 2 --nL 3", -2.9033209487),
            ("--Z 1 --nL 8", -0.5277400243),
        ]:
            with self.subTest(arguments):
                (found,) = self.levels(f"--grid atom {arguments}")["energies"]
                self.assertAlmostEqual(found, energy, delta=1e-9)

    def test_the_resonance_matches_the_reference(self):
        result = self.levels("--grid medium --nL 3 --target -0.1488")
        self.assertAlmostEqual(result["energies"][0], -0.1487749998, delta=1e-9)
        self.assertAlmostEqual(result["widths"][0], 0.0017349, delta=1e-7)

    def test_the_continuum_is_no_resonance(self):
        arguments = "--target -0.3 --grid tiny --nL 1"
        done = self.kryla("levels", *arguments.split(), status=1)
        self.assertIn("no resonance", done.stderr)
        self.assertIn("not converged", done.stdout)

    def test_chosen_bases_come_close_to_the_exact_levels(self):
        for arguments, exact in [
            ("--Z 2", [-2.903724]),
            ("--Z 1", [-0.527751]),
            ("--Z 10", [-93.906807]),
            ("--Z 2 --root 1 --count 2 --nL 6", [-2.145974, -2.061272]),
            ("--Z 2 --L 1 --spin 1 --count 2", [-2.133164, -2.058081]),
            ("--Z 2 --L 1 --spin 1 --Pi 1", [-0.710500]),
        ]:
            with self.subTest(arguments):
                for found, energy in zip(self.levels(arguments)["energies"], exact, strict=True):
                    self.assertAlmostEqual(found, energy, delta=3e-5)

    def test_a_state_of_the_box_is_marked(self):
        self.assertIn("not bound", self.kryla("levels", "--grid", "atom", "--spin", 1).stdout)
        self.assertNotIn("not bound", self.kryla("levels", "--grid", "atom").stdout)

    def test_an_unconverged_level_has_no_value(self):
        self.assertEqual(self.levels("--grid atom --maxit 2", status=1)["energies"], [None])
        done = self.kryla("levels", "--grid", "atom", "--maxit", 2, status=1)
        self.assertTrue(done.stdout.endswith("not converged\n"))
        self.assertIn("maxit", done.stderr)

    def test_bad_input_names_its_cause(self):
        for arguments, words in [
            ("--grid medium", "real grid"),
            ("--grid atom --target -0.15", "rotated"),
            ("--target low", "'low'"),
            ("--target 0.5", "negative"),
            ("--Z 0", "Z must"),
            ("--Z 2,5", "one number"),
            ("--Pi 1", "raise L"),
            ("--spin 2", "spin"),
            ("--root -1", "root"),
            ("--count 2000000", "numbered"),
            ("--nL 100", "limited"),
        ]:
            with self.subTest(arguments):
                self.refuses(["levels", *arguments.split()], 2, words)


if __name__ == "__main__":
    unittest.main()
