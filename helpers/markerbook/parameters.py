"""A notebook's typed parameters: reading their declarations, and converting given values."""

import ast
import json
import math
import pathlib
import re
import shlex
import typing
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import msgspec

from markerbook.errors import InputError, did_you_mean

# Under the runner, this variable holds the types that the parameters cell declares, as JSON.
DECLARED = "MARKERBOOK_PARAMETERS"
_NAMES = {name: getattr(typing, name) for name in typing.__all__}
_NAMES |= {"typing": typing, "pathlib": pathlib, "Path": Path}
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Any
    default: Any = None

    def convert(self, value: Any) -> Any:
        """``value`` as the declared type; text is parsed, and anything doubtful is refused."""
        try:
            return _convert(value, self.kind)
        except (ValueError, TypeError, KeyError, OverflowError, msgspec.ValidationError):
            raise InputError(
                f"The parameter {self.name} must be {_describe(self.kind)}, not {value!r}."
            ) from None


def declared_parameters(source: str) -> dict[str, Parameter]:
    """The assignments in a ``parameters`` cell. One without a type takes that of its default."""
    found = {}
    for name, annotation, value in assignments(source):
        default = _default(name, value)
        found[name] = Parameter(
            name, kind_named(annotation) if annotation else _kind_of(default), default
        )
    return found


def assignments(source: str) -> list[tuple[str, str, ast.expr]]:
    """The name, annotation (or nothing) and value of each assignment at a cell's top level."""
    found = []
    for node in parse_cell(source).body:
        match node:
            case ast.AnnAssign(ast.Name(name), annotation, ast.expr() as value):
                found.append((name, ast.unparse(annotation), value))
            case ast.Assign([ast.Name(name)], value):
                found.append((name, "", value))
    return found


def parse_cell(source: str) -> ast.Module:
    """A cell as Python, with IPython's ``%`` and ``!`` lines taken as comments."""
    with suppress(SyntaxError):
        return ast.parse(source)
    try:
        return ast.parse(re.sub(r"(?m)^([ \t]*)[%!](?!=)", r"\1pass  # ", source))
    except SyntaxError as error:
        raise InputError(f"Line {error.lineno} of the cell is not Python: {error.msg}.") from None


def kind_named(annotation: str) -> Any:
    """The type; one from outside ``typing`` and ``pathlib`` lets any value through."""
    try:
        kind = eval(annotation, dict(_NAMES))
    except (NameError, AttributeError, TypeError, SyntaxError):
        return Any
    return kind_named(kind) if isinstance(kind, str) else kind


def with_values(source: str, values: Mapping[str, Any]) -> str:
    """A ``parameters`` cell with these values in place of its defaults; all else is kept."""
    lines = source.encode().splitlines(keepends=True)
    path = "pathlib.Path" if "pathlib.Path" in source else "Path"
    for name, _, old in reversed(assignments(source)):
        if name in values:
            before = lines[old.lineno - 1][: old.col_offset]
            after = lines[(old.end_lineno or 0) - 1][old.end_col_offset :]
            new = _as_code(values[name], path).encode()
            lines[old.lineno - 1 : old.end_lineno] = [before + new + after]
    return b"".join(lines).decode()


def convert_parameters(
    declared: Mapping[str, Parameter], given: Mapping[str, Any]
) -> dict[str, Any]:
    """The given values in their declared types, or an error naming the first that is wrong."""
    for name in given:
        if name not in declared:
            hint = did_you_mean(name, declared) or f" There are: {', '.join(declared) or 'none'}."
            raise InputError(f"The notebook has no parameter '{name}'.{hint}")
    return {name: declared[name].convert(value) for name, value in given.items()}


def as_option(name: str, value: Any) -> str:
    """``-p NAME VALUE``, written so that a shell and ``convert`` give this value back."""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if isinstance(value, list):
        items = [str(item) for item in value]
        text = ",".join(items)
        if not text or text.startswith("[") or _as_items(text) != items:
            text = json.dumps(value, ensure_ascii=False)
    return f"-p {name} {shlex.quote(text)}"


def _as_code(value: Any, path: str) -> str:
    if isinstance(value, list):
        return f"[{', '.join(_as_code(item, path) for item in value)}]"
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    return f"{path}({str(value)!r})" if isinstance(value, Path) else repr(value)


def _default(name: str, value: ast.expr) -> Any:
    with suppress(ValueError):
        return ast.literal_eval(value)
    with suppress(NameError, AttributeError, TypeError):
        return eval(ast.unparse(value), {"__builtins__": {}, "Path": Path, "pathlib": pathlib})
    raise InputError(f"Write the default of {name} as a plain value, not a formula.")


def _kind_of(default: Any) -> Any:
    if isinstance(default, list):
        return list[_kind_of(default[0]) if default else Any]  # type: ignore[misc]
    if isinstance(default, Path):
        return Path
    return type(default) if isinstance(default, bool | int | float | str) else Any


def _convert(value: Any, kind: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    origin, options = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        if NoneType in options and (value is None or value in ("", "None", "null")):
            return None
        return _first_fit(value, [option for option in options if option is not NoneType])
    if origin is Literal:
        return {str(option).lower(): option for option in options}[str(value).strip().lower()]
    if list in (origin, kind):
        return [_convert(item, options[0] if options else Any) for item in _as_items(value)]
    if kind is bool:
        return _TRUTH[str(value).strip().lower()]
    if kind in (int, float):
        return _as_number(value, kind)
    if kind in (str, Path) and isinstance(value, str | Real | Path):
        return kind(str(value))
    # msgspec reads numbers and flags by JSON's rules, which would refuse `.5` and `yes`.
    return msgspec.convert(value, kind, strict=False)


def _first_fit(value: Any, kinds: list[Any]) -> Any:
    if len(kinds) == 1:
        return _convert(value, kinds[0])
    try:
        return _convert(value, kinds[0])
    except (ValueError, TypeError, KeyError, msgspec.ValidationError):
        return _first_fit(value, kinds[1:])


def _as_items(value: Any) -> list[Any]:
    if not isinstance(value, str):
        return list(value) if isinstance(value, list | tuple) else [value]
    text = value.strip()
    if text.startswith("[") and text.endswith("]"):
        import yaml

        try:
            # BaseLoader leaves every item as text, so that `007` and `no` survive.
            return yaml.load(text, yaml.BaseLoader)
        except yaml.YAMLError as error:
            raise ValueError(text) from error
    return [item.strip() for item in text.split(",") if item.strip()]


def _as_number(value: Any, kind: type) -> int | float:
    if isinstance(value, bool):
        raise TypeError(value)
    if kind is int and str(value).strip().lstrip("+-").isdecimal():
        return int(value)
    number = float(value)
    if not math.isfinite(number) or (kind is int and not number.is_integer()):
        raise ValueError(value)
    return kind(number)


def _describe(kind: Any) -> str:
    origin, options = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return " or ".join(map(_describe, options))
    if origin is Literal:
        return "one of " + ", ".join(map(str, options))
    if origin is list and options:
        return f"a list, each item {_describe(options[0])}"
    names = {int: "a whole number", float: "a number", bool: "true or false", str: "text"}
    return "None" if kind is NoneType else (names | {Path: "a path"}).get(kind, str(kind))
