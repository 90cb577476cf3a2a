"""Benchmarks; `./dev bench` runs the package `suite`."""
