"""The font of the equations. Without one that has a MATH table, subscripts sit on the baseline."""

import re
from base64 import b64encode
from functools import cache
from html import unescape
from importlib.metadata import distribution
from io import BytesIO
from pathlib import Path

# Browsers swap single letters for their italic forms, and draw roots with a sign of their own.
_IMPLIED = {*range(0x1D434, 0x1D468), 0x210E, *range(0x1D6E2, 0x1D71C), ord("√")}


def font_face(html: str) -> str:
    """CSS that carries the licence and as much of STIX Two Math as the equations in it need."""
    equations = re.findall(r"<math\b.*?</math>", html, flags=re.DOTALL)
    return _embedded(frozenset(unescape("".join(equations)))) if equations else ""


@cache
def _embedded(characters: frozenset[str]) -> str:
    from fontTools.subset import Options, Subsetter
    from fontTools.ttLib import TTFont

    whole = _file_of("ziamath", "fonts/STIXTwoMath-Regular.ttf")
    font = TTFont(BytesIO(whole.read_bytes()), recalcTimestamp=False)
    subsetter = Subsetter(Options(layout_features=["ssty"], hinting=False, name_IDs=["*"]))
    subsetter.populate(unicodes=_IMPLIED | set(map(ord, characters)))
    subsetter.subset(font)
    font.flavor = "woff"
    font.save(file := BytesIO())
    # The font only names its licence; matplotlib carries the text, for the first STIX fonts.
    notice = _file_of("matplotlib", "mpl-data/fonts/ttf/LICENSE_STIX")
    licence = "".join(notice.read_text("utf-8").partition("SIL OPEN FONT LICENSE")[1:])
    return (
        f"/* A subset of STIX Two Math. {font['name'].getDebugName(0)}\n\n{licence}*/\n"
        '@font-face { font-family: "markerbook math"; '
        f"src: url(data:font/woff;base64,{b64encode(file.getvalue()).decode()}); }}\n"
    )


def _file_of(package: str, name: str) -> Path:
    return Path(str(distribution(package).locate_file(f"{package}/{name}")))
