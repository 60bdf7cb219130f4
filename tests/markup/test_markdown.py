import re

import pytest

import tersely
from tersely.markup.dialect import reads_alike
from tersely.markup.markdown import read_markdown

PROSE = "The council closed the very old bridge on Monday, after engineers found deep cracks in two supports."


def compress(text, **options):
    return tersely.compress(text, markup="markdown", **options)


@pytest.mark.parametrize(
    ("reason", "block"),
    [
        ("front matter", "---\ntitle: The very old bridge\n\nnote: It was closed on Monday.\n---"),
        ("front matter", '+++\ntitle = "The very old bridge"\n+++'),
        ("heading", f"## {PROSE} ##"),
        ("heading", f"{PROSE}\n---"),
        ("code", f"````md\n```\n{PROSE}\n\n```\n````"),
        ("code", f"\t{PROSE}"),
        ("table", f"a | b\n--|--\n{PROSE} | c"),
        ("HTML", f"<!-- {PROSE}\n\n{PROSE} -->"),
        ("formula", "$$\na + b\n\n- c\n$$"),
        ("formula", "\\begin{align}\nthe sum of a &= b\n\\end{align}"),
        ("formula", "\\[ a + b \\text{ for all of the cases} \\]"),
        ("log", "2024-01-05 10:00:01 ERROR The pump on the north side failed to start."),
        ("layout", f'[bridge]: <a b>\n  "{PROSE}"'),
        ("layout", "[![The build is green](a.svg)](b)"),
    ],
)
@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_a_block_comes_through_and_prose_is_shortened(reason, block, start, line_end):
    head = start + f"{block}\n\n".replace("\n", line_end)

    result = compress(head + PROSE + line_end, max_words=len(head.split()) + 10)

    assert read_markdown(result.source).verbatim[-1].reason == reason
    assert (
        result.compressed.startswith(head)
        and result.compressed.endswith(f".{line_end}")
        and result.budget_met
    )
    assert result.flags == ([] if reason in ("heading", "layout") else ["passed-through"])


@pytest.mark.parametrize(
    "inline",
    [
        "`the  very old one`",
        '[the very old one](https://x.org/a_(b) "Its very old title")',
        "[the very old one][defined elsewhere]",
        "![the very old one](a.png)",
        "<https://x.org>",
        "https://x.org/a?b=1",
        "<kbd>the very old key</kbd>",
        "$a + b , c$",
        "$ a_1 + b $",
        "\\(a + b , c\\)",
        "{{ the very old one }}",
        "[[the very old one]]",
        "**old town**",
        "Monday[^note]",
    ],
)
def test_inline_markup_stays_at_any_budget(inline):
    result = compress(
        f"{PROSE} The mayor, who often writes about {inline} in the paper, resigned.", max_words=1
    )

    assert inline in result.compressed and "council" not in result.compressed and not result.budget_met


def test_the_parser_reads_plain_words():
    layout = read_markdown("> Do **not** run `rm -rf` on\n> [my *own* disk](a)&hellip; It costs $5 or $6\\*.")

    assert layout.prose == "Do not run Xrmrfx on\nmy own disk… It costs $5 or $6*."


def test_the_text_of_links_does_not_decide_the_language():
    text = "Fix deferred discriminator logic by [José María de la Peña Ibáñez](a) in [número 12](b)"

    assert read_markdown(text).verbatim == []


def test_guards_see_through_markup():
    result = compress("The old bridge is **not** safe for heavy trucks in winter.", max_words=1)

    assert "is **not** safe" in result.compressed


def test_every_item_keeps_a_sentence_and_its_marker():
    markers = ["1. ", "   - [x] ", "     > ", "2) ", "\n[^a]: "]

    result = compress("\n".join(f"{marker}{PROSE} {PROSE}" for marker in markers), rate=0.35)

    assert result.budget_met and result.kept_words <= 0.36 * result.source_words
    assert all(re.search(f"(?m)^{re.escape(marker)}[A-Z].* closed", result.compressed) for marker in markers)


def test_the_sentence_before_a_list_stays():
    assert "Avoid these." in compress(f"{PROSE} Avoid these.\n\n- Swim there.", max_words=1).compressed


@pytest.mark.parametrize(
    "frame",
    [
        "> [!NOTE]\n> {}",
        ":::tip Read this\n{}\n:::",
        '!!! note "Read this"\n    {}',
        "Bridge\n: {}",
        "#\xa0The old bridge\n{}",
    ],
)
def test_labels_keep_their_lines(frame):
    before, after = frame.split("{}")

    result = compress(frame.format(PROSE), max_words=16)

    assert (
        result.budget_met and result.compressed.startswith(before) and result.compressed.endswith(f".{after}")
    )


def test_emphasis_that_runs_across_a_label_is_left_alone():
    text = f"The *very old bridge\n: closed* on Monday. {PROSE}"

    assert compress(text, rate=0.3).compressed == text


def test_displayed_formulas_and_hard_breaks_keep_their_lines():
    result = compress(
        f"{PROSE}  \nThe total load on the old bridge is\n$$\nw = mg\n$$\nfor each truck.", rate=0.1
    )

    assert ".  \nThe " in result.compressed and " is\n$$\nw = mg\n$$\nfor " in result.compressed


@pytest.mark.parametrize(
    ("source", "shortened", "alike"),
    [
        ("It opened in 1999. It fell.", "1999. It fell.", False),
        ("See # 5 now", "# 5 now", False),
        ("[a] says : yes", "[a]: yes", False),
        ("Tick [x] here", "[x] here", False),
        ("It is *very* old\n> and weak", "It is *very* weak", True),
    ],
)
def test_a_deletion_that_makes_markup_is_noticed(source, shortened, alike):
    assert reads_alike(source, shortened, {"A": {"href": "a", "title": ""}}) == alike


def test_a_paragraph_that_would_become_a_list_stays_whole():
    text = "Then came 1999."

    result = compress(text, max_words=1, scope="sentence", method="lead", guards=False, protect="1999")

    assert (result.compressed, result.spans, result.budget_met) == (text, [(0, len(text))], False)


@pytest.mark.parametrize(
    "text", ["", " \n", "#", "- \n- ", "```\nnever closed", "\u00a0\na\0b", ">" * 200 + " a"]
)
def test_odd_documents_come_back(text):
    assert compress(text, rate=0.5).compressed.strip() == text.strip()
