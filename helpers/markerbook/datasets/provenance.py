"""The kind of data behind a result."""

import os
from dataclasses import dataclass
from typing import Literal

from markerbook.errors import MarkerbookError

DataKind = Literal["original", "stand-in", "simulated"]


class SourceUnavailable(MarkerbookError):
    """A source is not on this machine and cannot be downloaded."""


@dataclass(frozen=True)
class Provenance:
    """What a data set is, in a sentence for the reader.

    ``missing`` is set when the real data could not be had, and says how to get it.
    ``own`` marks a user's file, which stands in for nothing as far as its owner is concerned.
    """

    kind: DataKind
    description: str
    missing: str = ""
    own: bool = False

    @property
    def label(self) -> str:
        return "Your data" if self.own else f"{self.kind.capitalize()} data"

    @classmethod
    def fallback(
        cls, reason: SourceUnavailable, description: str = "Simulated data."
    ) -> "Provenance":
        """Label a replacement for an unreachable source, unless real data is required."""
        if os.environ.get("MARKERBOOK_REQUIRE_REAL") == "1":
            raise reason
        return cls("simulated", description, missing=str(reason))
