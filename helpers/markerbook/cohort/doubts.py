"""What could be taken in two ways and change the result, and the options that settle it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from markerbook.errors import InputError
from markerbook.parameters import as_option

Given = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Choice:
    """One way to take it: on this ``condition``, ``option`` gets these ``values``."""

    condition: str
    option: str
    values: Sequence[str]


@dataclass(frozen=True)
class Doubt:
    finding: str
    choices: Sequence[Choice] = ()


class Doubts(InputError):
    """Every doubt about a cohort. ``given`` holds the options already set, which a paste keeps."""

    def __init__(self, doubts: Sequence[Doubt], given: Given | None = None) -> None:
        super().__init__(doubts, given)
        self.doubts, self.given = list(doubts), given or {}

    def __str__(self) -> str:
        lines = ["Nothing was fitted, since a guess about this could change the result:"]
        for number, doubt in enumerate(self.doubts, 1):
            lines.append(f"{number}. {doubt.finding}")
            lines += [f"   {each.condition}: {self._paste(each)}" for each in doubt.choices]
        if sum(bool(doubt.choices) for doubt in self.doubts) > 1:
            lines.append("Give each option once, with all its values joined by commas.")
        return "\n".join(lines)

    def _paste(self, choice: Choice) -> str:
        values = dict.fromkeys([*self.given.get(choice.option, []), *choice.values])
        return as_option(choice.option, list(values))
