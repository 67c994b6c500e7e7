from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from markerbook.report.results import ON_TOP, REPORT_ONLY, TITLE
from markerbook.runner.page import as_page, page_html


def report_of(*outputs, source="pass"):
    cells = [new_markdown_cell("# A <i>title"), new_code_cell(source, outputs=list(outputs))]
    return page_html(as_page(new_notebook(cells=cells)))


def test_a_users_text_stays_text_in_a_report():
    text = "<i>{{ 6 * 7 }}"
    html = report_of(
        new_output("stream", text=text),
        new_output("execute_result", {"text/plain": text}),
        new_output("display_data", {"text/markdown": text}),
        source=f"# {text}",
    )
    assert html.count("&lt;i&gt;{{ 6 * 7 }}") == 4
    assert "<i>" not in html


def test_an_output_that_needs_a_script_is_shown_as_its_text():
    data = {"text/latex": "$x$", "application/javascript": "go()", "text/plain": "the text"}
    html = report_of(new_output("display_data", data))
    assert "<pre>the text</pre>" in html
    assert "<script" not in html


def test_an_output_is_shown_once_in_its_richest_form():
    html = report_of(new_output("display_data", {"text/plain": "poor", "text/html": "<p>rich</p>"}))
    assert ("<p>rich</p>" in html, "poor" in html) == (True, False)


def test_a_tutorial_is_the_books_alone_and_a_runs_command_its_reports():
    def shown(text, **marks):
        return new_output("display_data", {"text/html": text}, metadata={ON_TOP: True, **marks})

    outputs = [
        shown("the answer", **{TITLE: "My <run>"}),
        shown("the command", **{REPORT_ONLY: True}),
    ]
    tutorial = new_markdown_cell("the tutorial", metadata={"tags": ["book-only"]})
    executed = new_notebook(
        cells=[new_markdown_cell("# Any run"), tutorial, new_code_cell(outputs=outputs)]
    )
    report = page_html(as_page(executed))
    assert "<title>My &lt;run&gt;</title>" in report
    assert report.index("the command") < report.index("the answer")
    assert "the tutorial" not in report
    _, introduction, summary, _ = as_page(executed, in_book=True).cells
    assert introduction.source == "the tutorial"
    assert [output.data["text/html"] for output in summary.outputs] == ["the answer"]
