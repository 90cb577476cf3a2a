"""The generated Fortran: the C API as it is, and a plain call for each function."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from headers import Api, Function, Variable

# Each C type, with its zero.
NUMBERS = {
    "int": ("integer(c_int)", "0"),
    "int32_t": ("integer(c_int32_t)", "0"),
    "int64_t": ("integer(c_int64_t)", "0"),
    "double": ("real(c_double)", "0"),
    "char": ("character(kind=c_char)", "c_null_char"),
    "kryla_complex": ("complex(c_double_complex)", "0"),
}

# What the headers say only in prose, by the name of a parameter or as "function.parameter".
ONE_BASED = {"first_row", "first_col", "index", "position", "sum"}
WIDE = {"bytes", "offset"}  # other integers are of the default kind
OPTIONAL = {"report", "on_host", "on_device", "user", "monitor", "log"} | {
    "kryla_vector_reduce.y",
    "kryla_vector_combine_reduce.w",
    "kryla_matrix_set_near_null.vectors",
    "kryla_matrix_set_pressure_weights.weights",
}


def written_by_hand(folder: Path) -> dict[str, bool]:
    """The generic names in the hand-written files, and whether each keeps the plain call too."""
    text = "".join(p.read_text(encoding="utf-8") for p in folder.iterdir() if p.is_file())
    found = re.findall(r"^ *interface (kryla_\w+)( ! extends)?", text, re.MULTILINE)
    return {name: bool(extends) for name, extends in found}


def statement(depth: int, text: str) -> str:
    indent = "  " * depth
    lines = textwrap.wrap(text, 98, initial_indent=indent, subsequent_indent=indent + "    ")
    return " &\n".join(lines)


def declaration(api: Api, v: Variable) -> tuple[str, str]:
    """The interoperable type of `v`, and its zero."""
    if v.base in api.callbacks or v.base == "function":
        return "type(c_funptr)", "c_null_funptr"
    if v.stars or v.base.startswith("cl_"):
        return "type(c_ptr)", "c_null_ptr"
    return NUMBERS.get(v.base, (f"type({v.base})", f"{v.base}()"))


def interface(api: Api, f: Function, name: str, binding: str) -> Iterator[str]:
    unit = "subroutine" if f.result.base == "void" and not f.result.stars else "function"
    names = ", ".join(p.name for p in f.parameters)
    yield statement(2, f"{unit} {name}({names}) bind({binding})")
    yield "      import"
    for p in f.parameters:
        is_pair = p.base == "kryla_complex" and not p.stars  # C passes it as a struct
        yield f"      {f'type({p.base})' if is_pair else declaration(api, p)[0]}, value :: {p.name}"
    if unit == "function":
        yield f"      {declaration(api, f.result)[0]} :: {name}"
    yield f"    end {unit}"


def raw_module(api: Api, notice: str) -> Iterator[str]:
    yield f"! {notice}\n\n! The constants, structs and types of callback of the C API."
    yield "module kryla_types\n  use, intrinsic :: iso_c_binding\n  implicit none\n"
    for name, value in api.constants.items():
        yield f"  integer(c_int), parameter :: {name} = {value}"
    for name, members in api.structs.items():
        yield f"\n  type, bind(C) :: {name}"
        for m in members:
            kind, zero = declaration(api, m)
            bounds = m.length if m.base == "char" else f"0:{m.length} - 1"
            yield f"    {kind} :: {m.name}{f'({bounds})' if m.length else ''} = {zero}"
        yield "  end type"
    yield "\n  abstract interface"
    for f in api.callbacks.values():
        yield from interface(api, f, f.name, "C")
    yield "  end interface\nend module\n"
    yield "! Each function as it is in C, with c_ before its name. Every pointer is a c_ptr."
    yield "module kryla_c\n  use kryla_types\n  implicit none\n\n  interface"
    for f in api.functions.values():
        yield from interface(api, f, f"c_{f.name}", f"C, name='{f.name}'")
    yield "  end interface\nend module"


@dataclass
class Call:
    """The parts of the procedure that wraps one function."""

    dummies: list[str] = field(default_factory=list)
    trailing: list[str] = field(default_factory=list)  # options follow the other arguments
    declarations: list[str] = field(default_factory=list)
    before: list[str] = field(default_factory=list)
    actuals: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    source: str = ""  # the handle or the kryla_error that knows the cause of a failure

    def add(self, name: str, declared: str, actual: str) -> None:
        self.dummies.append(name.split("(")[0])
        self.declarations.append(f"{declared} :: {name}")
        self.actuals.append(actual)

    def add_optional(self, name: str, declared: str, address: str, kind: str = "ptr") -> None:
        bare = name.split("(")[0]
        self.add(name, f"{declared}, optional", f"{bare}_c")
        self.declarations.append(f"type(c_{kind}) :: {bare}_c")
        self.before += [f"{bare}_c = c_null_{kind}", f"if (present({bare})) {bare}_c = {address}"]


def add_handle(call: Call, f: Function, p: Variable, optional: bool) -> None:
    name, kind = p.name, f"type({p.base})"
    if p.stars == 2:
        call.add(name, f"{kind}, intent(out), target", f"c_loc({name}%ptr)")
        if p.base == "kryla_context":
            call.source = name
            call.after.append(f"{name}%context = {name}%ptr")
        elif call.source not in ("", "error"):
            call.after.append(f"call inherit({call.source}, {name})")
    elif f.name.endswith("_destroy"):
        call.add(name, f"{kind}, intent(inout)", f"{name}%ptr")
        call.after.append(f"{name} = {p.base}()")
    elif optional:
        call.add_optional(name, f"{kind}, intent(in)", f"{name}%ptr")
    else:
        call.add(name, f"{kind}, intent(in)", f"{name}%ptr")
        call.source = name if p.base == "kryla_context" else call.source or name


def add_string(call: Call, name: str) -> None:
    is_options = name == "options"
    (call.trailing if is_options else call.dummies).append(name)
    call.declarations += [
        f"character(*), intent(in){', optional' * is_options} :: {name}",
        f"character(kind=c_char), allocatable, target :: {name}_c(:)",
    ]
    call.before.append(f"call to_c({name}, {name}_c)")
    call.actuals.append(f"c_loc({name}_c)")


def add_reference(call: Call, api: Api, p: Variable, optional: bool) -> None:
    is_struct = p.base not in NUMBERS and p.base in api.structs
    is_array = p.name.endswith("s") and not p.base.endswith("s") if is_struct else p.name != "count"
    is_array = is_array and p.name != "event"
    kind = declaration(api, Variable(p.name, p.base))[0]
    declared = f"{kind}, intent({'in' if p.is_const else 'inout'}), target"
    add = call.add_optional if optional else call.add
    add(p.name + "(*)" * is_array, declared, f"c_loc({p.name})")


def add_parameter(call: Call, api: Api, f: Function, p: Variable) -> None:
    keys = {p.name, f"{f.name}.{p.name}"}
    optional, name = bool(keys & OPTIONAL), p.name
    add = call.add_optional if optional else call.add
    if p.base in api.handles:
        add_handle(call, f, p, optional)
    elif p.base == "kryla_error":
        call.declarations.append("type(kryla_error), target :: error")
        call.actuals.append("c_loc(error)")
        call.source = "error"
    elif p.base in api.callbacks and optional:
        call.add_optional(name, f"procedure({p.base})", f"c_funloc({name})", "funptr")
    elif p.base in api.callbacks:
        call.add(name, f"procedure({p.base})", f"c_funloc({name})")
    elif p.base == "char" and p.stars == 1:
        add_string(call, name)
    elif p.stars == 1 and p.base != "void":
        add_reference(call, api, p, optional)
    elif p.base in ("int", "int64_t") and not keys & WIDE:
        shift = " - 1" * bool(keys & ONE_BASED)
        call.add(name, "integer, intent(in)", f"int({name}{shift}, c_{p.base})")
    elif p.base == "kryla_complex":
        call.add(
            name, f"{NUMBERS[p.base][0]}, intent(in)", f"{p.base}(real({name}), aimag({name}))"
        )
    else:
        add(name, f"{declaration(api, p)[0]}, intent(in)", name)


def wrapper(api: Api, f: Function, procedure: str, has_status: bool) -> Iterator[str]:
    call = Call()
    for p in f.parameters:
        name = f"new_{p.name}" if has_status and p.name in ("status", "message") else p.name
        add_parameter(call, api, f, Variable(name, p.base, p.stars, p.is_const))
    invoked, unit, result = f"c_{f.name}({', '.join(call.actuals)})", "function", " result(answer)"
    if has_status:
        unit, result = "subroutine", ""
        call.trailing += ["status", "message"]
        call.declarations += [
            "integer, intent(out), optional :: status",
            "character(*), intent(inout), optional :: message",
            "integer(c_int) :: code",
        ]
        source = call.source or "kryla_handle()"
        body = [f"code = {invoked}", *call.after, f"call conclude(code, {source}, status, message)"]
    elif f.result.base == "void" and not f.result.stars:
        unit, result, body = "subroutine", "", [f"call {invoked}", *call.after]
    elif f.result.base == "char":
        call.declarations.append("character(:), allocatable :: answer")
        body = [f"answer = kryla_string({invoked})"]
    elif f.result.base in api.handles:
        call.declarations.append(f"type({f.result.base}) :: answer")
        body = [f"answer%ptr = {invoked}"]
    elif f.result.base in api.structs and f.result.stars:
        call.declarations += [f"type({f.result.base}), pointer :: answer", "type(c_ptr) :: found"]
        body = [f"found = {invoked}", "answer => null()"]
        body.append("if (c_associated(found)) call c_f_pointer(found, answer)")
    else:
        call.declarations.append(f"{declaration(api, f.result)[0]} :: answer")
        body = [f"answer = {invoked}"]
    yield ""
    dummies = ", ".join(call.dummies + call.trailing)
    yield statement(1, f"recursive {unit} {procedure}({dummies}){result}")
    yield from (statement(2, line) for line in call.declarations + call.before + body)
    yield f"  end {unit}"


def call_module(api: Api, notice: str, by_hand: dict[str, bool]) -> Iterator[str]:
    yield f"! {notice}\n\nmodule kryla_handles\n  use kryla_support, only: kryla_handle"
    yield "  implicit none"
    for name in api.handles:
        yield f"\n  type, extends(kryla_handle) :: {name}\n  end type"
    yield "end module\n\n! The functions that have no hand-written form."
    yield "module kryla_calls\n  use kryla_c\n  use kryla_support\n  use kryla_handles"
    yield "  implicit none\n  private\n"
    plain = [f for f in api.functions.values() if by_hand.get(f.name, True)]
    yield from (f"  public :: {f.name}" for f in plain)
    for name in (f.name for f in plain if f.name in by_hand):
        yield f"\n  interface {name}\n    module procedure plain_{name}\n  end interface"
    yield "\ncontains"
    texts = {name: text for topic in api.topics for name, _, text in topic.entries}
    for f in plain:
        procedure = "plain_" * (f.name in by_hand) + f.name
        yield from wrapper(api, f, procedure, texts[f.name].startswith("KRYLA_API kryla_status "))
    yield "end module"
