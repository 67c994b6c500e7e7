"""Gives each chapter a notebook of its own name, with its title and values, for Binder to open."""

import nbformat

from markerbook.runner.plan import plan_pages
from markerbook.runner.site import retitle

for page in (page for stage in plan_pages(quick=False) for page in stage if "/" in page.name):
    notebook = nbformat.reads(page.notebook.text, 4)
    retitle(notebook, page.title)
    for cell in notebook.cells:
        if "parameters" in cell.metadata.get("tags", []):
            cell.source = page.notebook.parameters_cell(page.parameters)
    nbformat.write(notebook, f"notebooks/{page.name}.ipynb")
