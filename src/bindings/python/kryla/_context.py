"""Contexts, and the rules that every call into one follows."""

import os
import sys
import threading
import warnings
from collections.abc import Callable
from ctypes import byref, c_int, c_void_p
from typing import Any, NoReturn

from . import c
from ._library import (
    DeviceError,
    InputError,
    as_dict,
    c_string,
    call_alone,
    failure,
    library,
    option_string,
)

CONTEXT_OPTIONS = ("device", "verbose", "profile")


def devices(**options: Any) -> list[dict[str, Any]]:
    """All devices; `is_default` marks the one that the options select."""
    found, count = (c.kryla_device_info * 64)(), c_int()
    call_alone(library.kryla_devices, option_string(options), found, len(found), byref(count))
    return [as_dict(device) for device in found[: count.value]]


class Gate:
    """Lets one thread at a time into a context. Finalisers, which can run anywhere, never wait."""

    is_forked = False

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.garbage: list[tuple[Any, c_void_p]] = []

    def sweep(self) -> None:
        while self.garbage and not self.is_forked and self.lock.acquire(blocking=False):
            try:
                if self.garbage:
                    destroy, pointer = self.garbage.pop()
                    destroy(pointer)
            finally:
                self.lock.release()


class Handle:
    """Owns one object of the C API, and stands for it in calls through `kryla.library`."""

    _destroy: Any = None

    def __init__(self, gate: Gate) -> None:
        self._as_parameter_ = c_void_p()
        self._gate = gate

    def __del__(self) -> None:
        if pointer := getattr(self, "_as_parameter_", None):
            self._as_parameter_ = c_void_p()
            self._gate.garbage.append((self._destroy, pointer))
            self._gate.sweep()

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a kryla.{type(self).__name__} is on a device and cannot be pickled")


class Context(Handle):
    """One device with its kernels and memory. The options become the defaults of its objects.

    `log(level, line)` receives the messages that the option `verbose` asks for.
    """

    _destroy = library.kryla_context_destroy
    _process = 0  # the first to open a device; OpenCL does not survive a fork

    def __init__(self, *, log: Callable[[int, str], Any] | None = None, **options: Any) -> None:
        super().__init__(Gate())
        Context._process = Context._process or os.getpid()
        self.options = options
        # Exceptions cannot cross C, so those of callbacks wait here for the end of the call.
        pending = self._pending = list[BaseException]()
        self._must_stop = c.kryla_monitor(lambda _user, _iteration, _residual: len(pending))
        quiet = {"verbose": 0} if log else {}
        created = byref(self._as_parameter_)
        self.call(library.kryla_context_create, option_string(options | quiet), created)
        if log:
            send = self.guard(lambda _, level, line: log(level, line.decode(errors="replace")))
            self._log = c.kryla_log_function(send)
            level = int(options.get("verbose", 1))
            self.call(library.kryla_context_set_log, self, level, self._log, None)
        info = c.kryla_device_info()
        self.call(library.kryla_context_device, self, info)
        self.device = as_dict(info)
        if notice := library.kryla_context_notice(self):
            warnings.warn(notice.decode(errors="replace"), RuntimeWarning, stacklevel=2)

    def __repr__(self) -> str:
        return f"<kryla.Context on {self.device['name']}>"

    def call(self, function: Any, *arguments: Any, may_miss: bool = False) -> str:
        """Calls a function of `kryla.library` and raises its failure.

        With `may_miss`, a missed tolerance is none, and its message is returned.
        """
        gate = self._gate
        with self.locked():
            status = function(*arguments)
            message = library.kryla_last_error(self) if status else b""
            if gate.garbage:
                gate.sweep()
            self._raise_pending()
        if status and not (may_miss and status == c.KRYLA_NOT_CONVERGED):
            raise failure(status, message)
        return message.decode(errors="replace")

    def locked(self) -> Any:
        """A context manager that keeps other threads out for several calls."""
        if Gate.is_forked:
            raise DeviceError(
                "a forked process cannot use OpenCL once its parent has; start it with 'spawn'",
                c.KRYLA_DEVICE_FAILED,
            )
        return self._gate.lock

    def _raise_pending(self) -> None:
        if self._pending:
            first = self._pending[0]
            self._pending.clear()
            raise first

    def guard(self, function: Callable[..., Any]) -> Callable[..., int]:
        """`function` as a C callback: its exception ends the call, and is raised from that."""
        pending = self._pending

        def guarded(*arguments: Any) -> int:
            try:
                return int(bool(pending) or function(*arguments) is True)
            except BaseException as error:
                pending.append(error)
                return 1

        return guarded

    def interruptible(self) -> "Interruptible":
        """A context manager around a long call whose monitor looks for pending exceptions."""
        return Interruptible(self)

    def finish(self) -> None:
        """Waits for all queued work."""
        self.call(library.kryla_context_finish, self)

    def trim(self) -> None:
        """Hands pooled device memory back to the driver."""
        self.call(library.kryla_context_trim, self)

    def statistics(self) -> dict[str, Any]:
        """Counts of builds, launches and bytes of device memory."""
        counters = c.kryla_statistics()
        self.call(library.kryla_context_statistics, self, counters)
        return as_dict(counters)

    def write_trace(self, path: str | os.PathLike[str]) -> None:
        """With `profile=True`, writes the time of each kernel for Chrome or Perfetto."""
        self.call(library.kryla_trace_write, self, c_string(path, "the path"))


class Interruptible:
    """Holds a context's lock, and makes the exception of a signal, such as Ctrl-C, a pending one.

    That is raised on entry to a callback, ahead of any `try`, and ctypes would only print it.
    """

    def __init__(self, context: Context) -> None:
        self.context = context
        self.previous = sys.unraisablehook
        self.gets_signals = threading.get_ident() == threading.main_thread().ident

    def keep(self, report: Any) -> None:
        trace = report.exc_traceback
        if trace and trace.tb_frame.f_globals is globals():
            self.context._pending.append(report.exc_value)
        else:
            self.previous(report)

    def __enter__(self) -> None:
        self.context.locked().acquire()
        if self.gets_signals:
            sys.unraisablehook = self.keep

    def __exit__(self, *_: object) -> None:
        try:
            self.context._raise_pending()
        finally:
            if self.gets_signals:
                sys.unraisablehook = self.previous
            self.context._gate.lock.release()


class Resident(Handle):
    """An object that lives in a context."""

    __array_ufunc__ = None  # NumPy leaves mixed arithmetic to our operators

    def __init__(self, context: Context) -> None:
        super().__init__(context._gate)
        self.context = context

    def _create(self, function: Any, *arguments: Any) -> None:
        self.context.call(function, *arguments, byref(self._as_parameter_))


def note_fork() -> None:
    Gate.is_forked = Context._process != 0


os.register_at_fork(after_in_child=note_fork)
shared_contexts: dict[bytes, Context] = {}


def default_context(**options: Any) -> Context:
    """The context that objects without one of their own share, opened at its first use."""
    key = option_string(dict(sorted(options.items())))
    return shared_contexts.get(key) or shared_contexts.setdefault(key, Context(**options))


def context_for(options: dict[str, Any], *objects: Any) -> Context:
    """The context of the first object that has one, or the one that the options select.

    Those options have then done their work, and are removed.
    """
    wanted = {k: value for k in CONTEXT_OPTIONS if (value := options.pop(k, None)) is not None}
    for item in objects:
        context = item.context if isinstance(item, Resident) else item
        if not isinstance(context, Context):
            continue
        for name, value in wanted.items():
            if value != context.options.get(name):
                raise InputError(f"{name}={value} comes too late: an argument has its context")
        return context
    return default_context(**wanted)
