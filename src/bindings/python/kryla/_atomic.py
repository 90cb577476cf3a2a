"""Electron-hydrogen scattering and the levels of two-electron atoms, in atomic units."""

import ctypes
import math
import os
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import c
from ._context import Context, Gate, Handle, context_for
from ._library import Array, ConvergenceWarning, InputError, c_int, c_string, call_alone, library

Numbers = float | Iterable[float]
Integers = int | Iterable[int]
Path = str | os.PathLike[str]


@dataclass
class CrossSections:
    """In units of pi a0^2, with the weight of their spin. `sigma` has the open final states."""

    target: str
    k: float
    electronvolts: float
    total_energy: float
    sigma: dict[str, float]
    total: float
    ionisation: float
    accuracy: float


@dataclass
class Wave(CrossSections):
    """One partial wave. `T` maps (l_in, final state, l_out) to an element of (S - 1) / 2i."""

    L: int
    Pi: int
    spin: int
    converged: bool
    iterations: int
    residual: float
    phase: float
    T: dict[tuple[int, str, int], complex]


@dataclass
class Scattering:
    """`results` are ordered by target, k, L, Pi and spin; `sums` has one for each target and k."""

    results: list[Wave]
    sums: list[CrossSections]
    grid: str
    nL: int
    seconds: float


@dataclass
class Levels:
    """Each eigenvalue is energy - i width / 2. `threshold` is the ion with a free electron."""

    energies: Array
    widths: Array
    threshold: float
    grid: str
    nL: int
    iterations: int
    residual: float
    seconds: float


class Sweep(Handle):
    _destroy = library.kryla_sweep_destroy


def listed(values: Any) -> list[Any]:
    return list(values) if np.iterable(values) and not isinstance(values, str) else [values]


def bits(values: Integers, name: str) -> int:
    if not (chosen := set(listed(values))) <= {0, 1} or not chosen:
        raise InputError(f"{name} must be 0, 1 or both, not {values!r}", c.KRYLA_BAD_OPTION)
    return sum(1 << int(value) for value in chosen)


def assign(struct: Any, **members: Any) -> None:
    """Sets the members that are given, and leaves the library's defaults in the others."""
    types = dict(struct._fields_)
    for name, value in members.items():
        if value is not None:
            convert = {ctypes.c_int: c_int, ctypes.c_char_p: c_string}.get(types[name])
            setattr(struct, name, convert(value, name) if convert else value)


def state_name(index: int) -> str:
    return str(library.kryla_state_name(index).decode())


def state_index(name: str) -> int:
    if (index := int(library.kryla_state_index(c_string(str(name), "target")))) < 0:
        raise InputError(f"target={name!r} is not a state such as 1s or 2p", c.KRYLA_BAD_OPTION)
    return index


def cross_sections(source: Any) -> CrossSections:
    hit, cross = source.collision, source.cross
    sigma = {state_name(i): s for i, s in enumerate(cross.sigma) if not math.isnan(s)}
    energies = hit.k, hit.electronvolts, hit.total_energy
    return CrossSections(
        state_name(hit.target), *energies, sigma, cross.total, cross.ionisation, cross.accuracy
    )


def wave_of(w: c.kryla_wave) -> Wave:
    amplitudes = w.amplitudes[: w.amplitude_count]
    return Wave(
        **vars(cross_sections(w)),
        **{name: getattr(w, name) for name in ("L", "Pi", "spin", "iterations", "residual")},
        converged=w.status in (c.KRYLA_WAVE_SOLVED, c.KRYLA_WAVE_RESTORED),
        phase=w.phase,
        T={(a.l_in, state_name(a.state), a.l_out): complex(a.T.re, a.T.im) for a in amplitudes},
    )


def scatter(
    k: Numbers | None = None,
    *,
    electronvolts: Numbers | None = None,
    total_energy: Numbers | None = None,
    L: Integers = 0,
    Pi: Integers = 0,
    spin: Integers = 0,
    target: str | Iterable[str] = "1s",
    nmax: int | None = None,
    grid: str | None = None,
    order: int | None = None,
    theta: float | None = None,
    nL: int | None = None,
    tol: float | None = None,
    maxit: int | None = None,
    hex_file: Path | None = None,
    save: Path | None = None,
    progress: Callable[[Wave], Any] | None = None,
    device: str | int | None = None,
    context: Context | None = None,
) -> Scattering:
    """Solves every combination of the energies, L, Pi, spins and targets, each one or a list.

    Give the energies as k, as electronvolts or as total energies. Kryla chooses the grid and nL
    unless they are given. `save` names a file that keeps finished waves for a later call.
    """
    units = {c.KRYLA_MOMENTUM: k, c.KRYLA_ELECTRONVOLTS: electronvolts}
    units[c.KRYLA_TOTAL_ENERGY] = total_energy
    given = {unit: listed(values) for unit, values in units.items() if values is not None}
    if len(given) > 1:
        raise InputError("give only one of k, electronvolts and total_energy", c.KRYLA_BAD_OPTION)
    options = c.kryla_scatter_options()
    library.kryla_scatter_defaults(options)
    # The struct holds bare addresses, so these arrays must outlive its use.
    momenta = np.array([c_int(value, "L") for value in listed(L)], np.intc)
    targets = np.array([state_index(name) for name in listed(target)], np.intc)
    for unit, values in given.items():
        energies = np.array([float(value) for value in values])
        assign(options, unit=unit, energies=energies.ctypes.data, energy_count=len(energies))
    assign(options, L=momenta.ctypes.data, L_count=len(momenta))
    assign(options, targets=targets.ctypes.data, target_count=len(targets))
    assign(options, spins=bits(spin, "spin"), parities=bits(Pi, "Pi"), nmax=nmax, nL=nL)
    assign(options, tol=tol, maxit=maxit, hex_file=hex_file, save=save)
    assign(options.grid, text=grid, order=order, theta=theta)

    sweep, info = Sweep(Gate()), c.kryla_sweep_info()
    try:
        call_alone(library.kryla_sweep_create, options, ctypes.byref(sweep._as_parameter_))
        run_sweep(sweep, context_for({"device": device}, context), progress)
        library.kryla_sweep_describe(sweep, info)
        return Scattering(
            [wave_of(wave) for wave in info.waves[: info.wave_count]],
            [cross_sections(total) for total in info.sums[: info.sum_count]],
            (info.grid.text or b"").decode(),
            info.nL,
            info.setup_seconds + info.solve_seconds,
        )
    finally:
        sweep.__del__()  # a traceback would keep it, and with it the lock on the saved results


def run_sweep(sweep: Sweep, context: Context, progress: Callable[[Wave], Any] | None) -> None:
    def tell(_user: Any, wave: Any, _left: int) -> None:
        if progress:
            progress(wave_of(wave.contents))

    monitor = c.kryla_wave_monitor(context.guard(tell))
    with context.interruptible():
        missed = context.call(library.kryla_sweep_run, sweep, context, monitor, None, may_miss=True)
    if missed:
        warnings.warn(missed, ConvergenceWarning, stacklevel=3)


def levels(
    Z: float = 1.0,
    *,
    L: int = 0,
    Pi: int = 0,
    spin: int = 0,
    root: int = 0,
    count: int = 1,
    target: complex | None = None,
    grid: str | None = None,
    order: int | None = None,
    theta: float | None = None,
    nL: int | None = None,
    tol: float | None = None,
    maxit: int | None = None,
    device: str | int | None = None,
    context: Context | None = None,
) -> Levels:
    """`count` bound levels from number `root` on, or the resonances nearest to `target`."""
    options, report = c.kryla_levels_options(), c.kryla_levels_report()
    library.kryla_levels_defaults(options)
    assign(options, Z=Z, L=L, Pi=Pi, spin=spin, root=root, count=count, nL=nL, tol=tol, maxit=maxit)
    assign(options.grid, text=grid, order=order, theta=theta)
    if target is not None:
        assign(options, is_resonance=1, target=c.kryla_complex(target.real, target.imag))
    found = np.empty((max(options.count, 1), 2))
    array = (c.kryla_level * len(found)).from_buffer(found.data)
    context = context_for({"device": device}, context)
    options.monitor = ctypes.cast(context._must_stop, ctypes.c_void_p)
    with context.interruptible():
        missed = context.call(library.kryla_levels, context, options, array, report, may_miss=True)
    if missed:
        warnings.warn(missed, ConvergenceWarning, stacklevel=2)
    return Levels(
        found[:, 0].copy(),
        found[:, 1].copy(),
        report.threshold,
        grid or report.grid.decode(),
        report.nL,
        report.iterations,
        report.residual,
        report.seconds,
    )
