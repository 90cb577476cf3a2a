"""The benchmark suite behind `./dev bench`."""
