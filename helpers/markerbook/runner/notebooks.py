"""Finding a notebook and checking parameters against it, before anything runs."""

import ast
import json
import re
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from glob import escape
from pathlib import Path
from typing import Any

from markerbook.errors import InputError, did_you_mean
from markerbook.files import digest, is_inside, texts_in
from markerbook.locations import sources_root
from markerbook.parameters import (
    Parameter,
    convert_parameters,
    declared_parameters,
    parse_cell,
    with_values,
)


@dataclass(frozen=True)
class Notebook:
    """A notebook's name and text: all that another process or machine needs to run it."""

    name: str
    text: str

    @cached_property
    def cells(self) -> list[tuple[str, str, list[str]]]:
        """The type, source and tags of each cell."""
        return [
            (cell["cell_type"], "".join(cell["source"]), cell["metadata"].get("tags", []))
            for cell in json.loads(self.text)["cells"]
        ]

    @property
    def short_name(self) -> str:
        return Path(self.name).name if Path(self.name).is_absolute() else self.name

    @property
    def digest(self) -> str:
        """Of the cells' text alone, so that saving the notebook with outputs changes nothing."""
        return digest(self.cells)

    def tagged(self, tag: str) -> str:
        return next((source for _, source, tags in self.cells if tag in tags), "")

    @property
    def parameters(self) -> dict[str, Parameter]:
        return declared_parameters(self.tagged("parameters"))

    def checked(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The given parameters in their declared types, as JSON; a wrong one is refused."""
        try:
            return as_json(convert_parameters(self.parameters, given))
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None

    @property
    def defaults(self) -> dict[str, Any]:
        defaults = {}
        for name, parameter in self.parameters.items():
            defaults[name] = parameter.default
            with suppress(InputError):  # A default need not be of its declared type.
                defaults[name] = parameter.convert(parameter.default)
        return as_json(defaults)

    def parameters_cell(self, given: Mapping[str, Any]) -> str:
        """That cell with the given values, and with any that plain papermill injected earlier."""
        earlier = declared_parameters(self.tagged("injected-parameters"))
        values = {name: parameter.default for name, parameter in earlier.items()} | dict(given)
        return with_values(self.tagged("parameters"), convert_parameters(self.parameters, values))

    def downloads(self) -> Iterator[str]:
        """Patterns for the files that the notebook may offer, as far as its text tells."""
        for node in self._syntax():
            match node:
                case ast.Call(ast.Attribute(attr="download"), [name, *_]):
                    parts = name.values if isinstance(name, ast.JoinedStr) else [name]
                    texts = [str(p.value) if isinstance(p, ast.Constant) else None for p in parts]
                    pattern = "".join("*" if text is None else escape(text) for text in texts)
                    pattern = re.sub(r"\*+", "*", pattern)
                    if Path(pattern).stem.strip("*") and is_inside(pattern):
                        yield pattern
                case ast.Call(ast.Attribute(attr="for_paper")):
                    yield "manuscript.docx"

    def quoted(self) -> set[str]:
        """The texts in its code, any of which may name an input."""
        constants = [node.value for node in self._syntax() if isinstance(node, ast.Constant)]
        return set(texts_in(constants)) - set(self.downloads())

    def _syntax(self) -> Iterator[ast.AST]:
        """Every node of the code outside the parameters cell."""
        for kind, source, tags in self.cells:
            if kind == "code" and "parameters" not in tags:
                with suppress(InputError):
                    yield from ast.walk(parse_cell(source))


def key_of(value: Any) -> str:
    """Equal for equal parameter values, lists included."""
    return json.dumps(value, sort_keys=True, default=repr)


def as_json(value: Any) -> Any:
    text = json.dumps(value, default=lambda odd: sorted(odd) if isinstance(odd, Set) else str(odd))
    return json.loads(text)


def find_notebook(name: str) -> Notebook:
    """One of the book's notebooks, such as ``jeffries2016/calf``, or the path of any other."""
    folder = sources_root() / "notebooks"
    for path in (Path(name), folder / f"{name.removesuffix('.ipynb')}.ipynb"):
        if path.is_file():
            return Notebook(name.removesuffix(".ipynb"), _read(path))
    known = [p.relative_to(folder).with_suffix("").as_posix() for p in folder.glob("*/*.ipynb")]
    hint = did_you_mean(name, known) or f" The book has: {', '.join(sorted(known))}."
    raise InputError(f"There is no notebook '{name}'.{hint}")


def _read(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8")
        _ = Notebook("", text).cells
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is not a Jupyter notebook.") from None
    return text
