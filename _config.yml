title: markerbook
author: the markerbook contributors
copyright: "2027"
only_build_toc_files: true

# `markerbook build` executes the notebooks with papermill and stages the results.
execute:
  execute_notebooks: "off"

bibtex_bibfiles: [references.bib]

parse:
  myst_enable_extensions: [dollarmath, deflist]

launch_buttons:
  binderhub_url: ""

sphinx:
  recursive_update: true
  config:
    # Listed in full, to leave out Thebe, whose script fails on every page.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_external_toc
      - sphinxcontrib.bibtex
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - markerbook.runner.math_extension
      - markerbook.runner.search_extension
    html_math_renderer: mathml
    html_theme_options:
      # Otherwise an empty top bar appears, whose hidden menu button disables the visible one.
      navbar_persistent: []
    myst_heading_anchors: 3
    nb_code_prompt_show: Show code
    nb_code_prompt_hide: Hide code
    autodoc_typehints: none
    autodoc_member_order: bysource
    napoleon_use_ivar: true
    # Keeps the trailing underscore of fitted attributes.
    strip_signature_backslash: true
    bibtex_default_style: plain
