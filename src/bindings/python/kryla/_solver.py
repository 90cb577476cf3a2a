"""Solvers and preconditioners."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from . import c
from ._context import Context, Resident, context_for
from ._library import (
    DTYPES,
    Array,
    ConvergenceWarning,
    InputError,
    as_array,
    library,
    option_string,
    shape_of,
    working_dtype,
)
from ._matrix import Matrix
from ._operator import Operator, from_matvec
from ._vector import Vector

Monitor = Callable[[int, float], Any]


@dataclass
class Report:
    """How a solve went. With many columns, `iterations` and `residual` are the largest."""

    converged: bool
    reason: str
    iterations: int
    residual: float  # |b - A x| / |b|, recomputed from the x returned
    solver: str
    precond: str
    format: str
    device: str
    attempts: list[str]
    seconds: dict[str, float]


def report_of(r: c.kryla_report, context: Context) -> Report:
    return Report(
        bool(r.converged),
        library.kryla_reason_name(r.reason).decode(),
        r.iterations,
        r.residual,
        r.solver.decode(),
        r.precond.decode(),
        r.format.decode(),
        context.device["name"],
        r.attempts.decode(errors="replace").splitlines(),
        {
            "compile": r.compile_seconds,
            "upload": r.upload_seconds,
            "setup": r.setup_seconds,
            "solve": r.solve_seconds,
        },
    )


def as_operator(
    A: Any, name: str, dtype: np.dtype[Any], context: Context, options: dict[str, Any]
) -> Operator:
    if isinstance(A, Operator):
        return A
    if hasattr(A, "matvec"):
        from scipy.sparse.linalg import aslinearoperator  # slow to import, and seldom needed

        return from_matvec(aslinearoperator(A), name, dtype, context)
    return Matrix._without_updates(A, context, options)


def common_dtype(**objects: Any) -> np.dtype[Any]:
    dtypes = [working_dtype(v.dtype, name) for name, v in objects.items() if hasattr(v, "dtype")]
    return np.result_type(DTYPES[c.KRYLA_F32], *dtypes)


class Solver(Resident):
    """A method and its preconditioner, set up once for any number of solves with A.

    A and the optional preconditioner M are each a kryla operator, a LinearOperator, or anything
    that makes a kryla.Matrix. Pass a kryla.Matrix to be able to update its values.
    """

    _destroy = library.kryla_solver_destroy

    def __init__(
        self, A: Any, M: Any = None, context: Context | None = None, **options: Any
    ) -> None:
        super().__init__(context_for(options, context, A, M))
        dtype = common_dtype(A=A, M=M)
        self.A = as_operator(A, "A", dtype, self.context, options)
        rounding = {"precision": options.get("precision")}
        self.M = None if M is None else as_operator(M, "M", dtype, self.context, rounding)
        self._dtype = common_dtype(A=self.A, M=self.M)
        self._options = options
        self._mode: tuple[bool, bool, bool] | None = None
        self._create(library.kryla_solver_create_with, self.A, self.M, option_string(options))

    def set(self, **options: Any) -> None:
        """Changes options. The set-up is kept if they only concern tolerances and limits."""
        with self.context.locked():
            self.context.call(library.kryla_solver_set_options, self, option_string(options))
            self._options = self._options | options
            self._mode = None

    @overload
    def solve(
        self,
        b: Vector,
        x0: Any = None,
        *,
        callback: Callable[[Vector], Any] | None = None,
        monitor: Monitor | None = None,
    ) -> tuple[Vector, Report]: ...

    @overload
    def solve(
        self,
        b: ArrayLike,
        x0: Any = None,
        *,
        callback: Callable[[Array], Any] | None = None,
        monitor: Monitor | None = None,
    ) -> tuple[Array, Report]: ...

    def solve(self, b: Any, x0: Any = None, *, callback: Any = None, monitor: Any = None) -> Any:
        """Returns (x, report) for each column of b, and warns if the tolerance was missed.

        x is a kryla.Vector if b is one. `monitor(iteration, residual)` may return True to stop.
        `callback(x)` sees every iterate, which makes the device wait for the host.
        """
        return warn_if_missed(*self._solve(b, x0, callback, monitor))

    def _solve(
        self, b: Any, x0: Any, callback: Any, monitor: Any, period: int = 1
    ) -> tuple[Any, Report, str]:
        x: Any
        b, x = self._on_device(b, x0) if isinstance(b, Vector) else self._on_host(b, x0)
        if x.shape != b.shape:
            raise InputError(f"x0 has the shape {x.shape}, but b {b.shape}", c.KRYLA_BAD_SIZE)
        context, report = self.context, c.kryla_report()
        watch = context._must_stop
        if callback or monitor:
            watch = self._watcher(x, callback, monitor, period)
        if isinstance(b, Vector):
            call: tuple[Any, ...] = library.kryla_solve, self, b, x
        else:
            shape = shape_of(b.shape, b.dtype)
            call = library.kryla_solve_host_block, self, shape, b.ctypes.data, x.ctypes.data
        with context.interruptible():
            self._enter_mode(x0 is not None, bool(callback), bool(monitor))
            library.kryla_solver_set_monitor(self, watch, None)
            complaint = context.call(*call, report, may_miss=True)
        return x, report_of(report, context), complaint

    def _enter_mode(self, has_guess: bool, has_callback: bool, has_monitor: bool) -> None:
        if self._mode == (has_guess, has_callback, has_monitor):
            return
        # Without a monitor of the caller's, Python is entered only to look for Ctrl-C.
        settings: dict[str, Any] = {"lookahead": "auto", "interval": 0 if has_monitor else 0.02}
        settings |= {k: v for k in settings if (v := self._options.get(k)) is not None}
        if has_callback:
            settings = {"lookahead": 0, "interval": 0}
        settings["guess"] = "x" if has_guess else "zero"
        self.context.call(library.kryla_solver_set_options, self, option_string(settings))
        self._mode = has_guess, has_callback, has_monitor

    def _on_host(self, b: Any, x0: Any) -> tuple[Array, Array]:
        if x0 is None:
            b = as_array(b, "b", self._dtype)
            return b, np.empty_like(b)
        x = as_array(x0, "x0", self._dtype)
        b = as_array(b, "b", x.dtype)
        return b, x.astype(b.dtype)

    def _on_device(self, b: Vector, x0: Any) -> tuple[Vector, Vector]:
        if x0 is not None and not isinstance(x0, Vector):
            x0 = Vector(x0, self.context)
        b = b.astype(common_dtype(A=self.A, M=self.M, b=b, x0=x0), copy=False)
        x = Vector._empty(b.shape, b.dtype, self.context) if x0 is None else x0.astype(b.dtype)
        return b, x

    def _watcher(self, x: Any, callback: Any, monitor: Any, period: int) -> Any:
        on_device = isinstance(x, Vector)
        dtype = x.dtype if on_device else self.A._on_device(x.dtype)

        def watch(_user: Any, iteration: int, residual: float) -> bool:
            if callback and iteration % period == 0:
                iterate = Vector._empty(x.shape, dtype, self.context)
                self.context.call(library.kryla_solver_get_iterate, self, iterate)
                callback(iterate if on_device else iterate._read(x.dtype))
            answer = monitor and monitor(iteration, residual)
            return isinstance(answer, bool | np.bool_) and bool(answer)

        return c.kryla_monitor(self.context.guard(watch))


def warn_if_missed(x: Any, report: Report, complaint: str) -> tuple[Any, Report]:
    if complaint and report.reason != "stopped":
        warnings.warn(complaint, ConvergenceWarning, stacklevel=3)
    return x, report


def solver_for(A: Any, M: Any, b: Any, x0: Any, options: dict[str, Any]) -> Solver:
    """A solver for one system, whose LinearOperators work in the type of the whole."""
    context = context_for(options, options.pop("context", None), A, M, b)
    dtype = common_dtype(A=A, M=M, b=b, x0=x0)
    A, M = (
        as_operator(given, name, dtype, context, {}) if hasattr(given, "matvec") else given
        for name, given in (("A", A), ("M", M))
    )
    return Solver(A, M, context, **options)


def solve(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    M: Any = None,
    callback: Callable[[Any], Any] | None = None,
    monitor: Monitor | None = None,
    **options: Any,
) -> tuple[Any, Report]:
    """Solves A x = b and returns (x, report). See Solver, and kryla.options() for the options."""
    b = b if isinstance(b, Vector) else as_array(b, "b")
    return warn_if_missed(*solver_for(A, M, b, x0, options)._solve(b, x0, callback, monitor))


def preconditioner(
    A: Any, precond: str = "auto", context: Context | None = None, **options: Any
) -> Operator:
    """An approximate inverse of A, for the M of Kryla's solvers or SciPy's. It follows A.update."""
    options["precond"] = precond
    M = Operator(context_for(options, context, A))
    matrix = as_operator(A, "A", common_dtype(A=A), M.context, options)
    M._needs, M._rounds = matrix, matrix._rounds
    M._create(library.kryla_precond_create, matrix, option_string(options))
    return M
