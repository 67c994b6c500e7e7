"""A Sphinx extension that points the theme's source and Binder buttons at the right files.

The theme takes a page to be the file of that name in the repository, but pages are staged copies.
"""

from typing import Any

from sphinx.application import Sphinx

# The theme adds its buttons at 501.
AFTER_THE_THEME = 502


def _redirect(app: Sphinx, page: str, _: str, context: dict[str, Any], __: object) -> None:
    staged = f"{page}{context.get('page_source_suffix')}"
    notebook = app.config.markerbook_notebooks.get(page)
    source = f"notebooks/{notebook}.ipynb" if notebook else f"book/{staged}"
    buttons = context["header_buttons"]
    for button in (each for group in buttons for each in group.get("buttons", [])):
        if button.get("label") == "source-file-button":
            # Without ?plain=1, GitHub draws a notebook instead of showing its JSON.
            button["url"] = button["url"].removesuffix(f"notebooks/{staged}?plain=1") + source
    if "/" not in page:  # A summary of other pages cannot run alone.
        buttons[:] = [group for group in buttons if group.get("label") != "launch-buttons"]


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_config_value("markerbook_notebooks", {}, "html")
    app.connect("html-page-context", _redirect, priority=AFTER_THE_THEME)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
