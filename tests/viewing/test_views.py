"""The notebook and terminal views."""

from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tersely
from tersely.budget import Budget
from tersely.cli.views import View
from tersely.viewing.edits import opening, stretches

AWKWARD = "<img src=x onerror=alert(1)> &amp; [bold]red[/bold] \x1b[2J\x9b \u202e $x^2$ \\(y\\) {{ 1 }} [-a-]"
SHOWN = AWKWARD.replace("\x1b", "\\x1b").replace("\x9b", "\\x9b").replace("\u202e", "\\u202e")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.nodes, self.deleted, self._inside = set(), [], "", False
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self._inside |= tag == "del"

    def handle_endtag(self, tag):
        self._inside &= tag != "del"

    def handle_data(self, data):
        self.nodes.append(data)
        self.deleted += data * self._inside


def result(source, spans, **fields):
    compressed = " ".join(source[start:end] for start, end in spans)
    fields = {"budget_met": True, "flags": [], "sentences": []} | fields
    return tersely.Result(compressed=compressed, source=source, spans=spans, **fields)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("ab \n", max_size=12), st.sets(st.integers(0, 12)), st.integers(1, 12))
def test_stretches_are_the_source_with_all_outside_the_spans_deleted(source, edges, most):
    edges = sorted(edge for edge in edges if edge <= len(source))
    spans = list(zip(edges[::2], edges[1::2], strict=False))
    for found, left_out in ((list(stretches(source, spans)), 0), opening(source, spans, most)):
        assert "".join(text for text, _ in found) == source[: len(source) - left_out]
        for at, deleted in enumerate(deleted for text, deleted in found for _ in text):
            assert source[at].isspace() or deleted != any(start <= at < end for start, end in spans)


def test_a_notebook_strikes_out_deletions_and_gives_the_counts():
    page = Page(result("The old bridge closed.", [(0, 3), (8, 22)], budget_met=False)._repr_html_())
    assert page.deleted == "old"
    assert "3 of 4 words kept (75%) · over budget" in "".join(page.nodes)


@pytest.mark.parametrize("spans", [[], [(0, len(AWKWARD))]])
def test_text_stays_text_in_a_notebook(spans):
    page = Page(result(AWKWARD, spans)._repr_html_())
    assert SHOWN in "".join(page.nodes)
    assert page.tags <= {"div", "span", "del"}
    # MathJax finds a formula only within one node.
    assert all(len(node) == 1 for node in page.nodes if "$" in node or "\\" in node)


def test_an_explanation_stays_text_in_a_notebook_and_in_print():
    explanation = tersely.Compressor(method="lead").explain(
        "The old bridge has <b>one</b> \x1b[2J sign.", rate=0.9
    )
    page = Page(explanation._repr_html_())
    assert "b" not in page.tags
    for text in ("".join(page.nodes), str(explanation)):
        assert "<b>one</b>" in text and "\x1b" not in text


def test_a_long_text_does_not_swell_the_notebook():
    html = result("word " * 100_000, [(0, 4)])._repr_html_()
    assert len(html) < 25_000 and "480,001 more characters" in html


class Fixed:
    def compress(self, text, **budget):
        return result(text, [(0, text.index(" gone")), (len(text) - 4, len(text))])


@pytest.mark.parametrize(
    ("environment", "expected"),
    [
        ({}, SHOWN.replace("[-a-]", "[\\-a-\\]") + " [-gone\ntoo-] end.\n"),
        (
            {"FORCE_COLOR": "1", "NO_COLOR": "1"},
            SHOWN.replace("[-a-]", "[\\-a-\\]") + " [-gone\ntoo-] end.\n",
        ),
        ({"FORCE_COLOR": "1"}, SHOWN + " \x1b[9;31mgone\x1b[0m\n\x1b[9;31mtoo\x1b[0m end.\n"),
    ],
)
def test_the_terminal_gets_only_our_own_codes(capsys, monkeypatch, environment, expected):
    for name in ("FORCE_COLOR", "NO_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)
    for name, value in ({"TERM": "xterm"} | environment).items():
        monkeypatch.setenv(name, value)
    View(Fixed(), Budget(), diff=True, explain=False).show(f"{AWKWARD} gone\ntoo end.")
    assert capsys.readouterr().out == expected
