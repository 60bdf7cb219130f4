"""Random Markdown keeps its structure, as told by a parser that is set up apart from the product's."""

import random
import re

import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

import tersely

READER = (
    MarkdownIt("commonmark")
    .enable(["table", "strikethrough"])
    .use(front_matter_plugin)
    .use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
    .use(tasklists_plugin)
    .use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
)
SENTENCES = [
    "The council closed the old bridge on Monday, after engineers found deep cracks.",
    "Officials said that the repairs will probably take several months (or even a year).",
    '"We are very sorry," the mayor told a small crowd outside the town hall.',
    "Drivers must not use the narrow road — it floods in heavy rain.",
    "It was built in 1999.",
    "You will need these things:",
]
WRAPPERS = [
    *"*{}* **{}** _{}_ ***{}*** ~~{}~~ `{}` ({}) <b>{}</b> <code>{}</code> [{}][ref] ![{}](a.png)".split(),
    *["[{}](https://x.org/a_(b)?c=1)", '[*{}*](<a b> "A title")', "`` `{}` ``", "[`{}`](#a)", "{}[^1]"],
]
EXTRAS = [
    *r"$a_1*b$ $$x+y$$ <https://x.org> https://x.org/a_b_c [ref] [ref][] <br> <!--note--> \* \[ \#".split(),
    *"&amp; &nbsp; &copy; * _ ** ` [ ] # - + > | 1. 2) === $5 ! [x] : ~ < \\ 東京 🙂 [![a](b)](c)".split(),
]
FIXED = [
    "# The very old bridge over the river",
    "A long and winding title\n===",
    "```python\nprint('the  old bridge')\n\nThe council closed the old bridge.\n```",
    "~~~\nsome  words\n~~~",
    "    The council closed the old bridge on Monday.",
    "| the old bridge | b |\n|---|--:|\n| It was very old. | `c` |",
    '<div class="a">\nThe council closed the old bridge on Monday.\n</div>',
    "$$\na + b\n= c\n$$",
    "***",
    '[ref]: https://x.org/ref "The old bridge"',
    "Die Brücke bleibt bis Juni geschlossen, weil Ingenieure tiefe Risse gefunden haben.",
]


def make_paragraph(chance):
    words = " ".join(chance.choices(SENTENCES, k=chance.randint(1, 3))).split()
    for _ in range(chance.randint(0, 3)):
        start = chance.randrange(len(words))
        end = start + chance.choice([1, 1, 2, 5])
        words[start:end] = [chance.choice(WRAPPERS).format(" ".join(words[start:end]))]
    for _ in range(chance.randint(0, 2)):
        words.insert(chance.randint(0, len(words)), chance.choice(EXTRAS))
    gaps = chance.choices([" ", "\n", "  \n", "\\\n", "\t", ""], [100, 10, 1, 1, 1, 2], k=len(words) - 1)
    return "".join(word + gap for word, gap in zip(words, [*gaps, ""], strict=True))


def make_blocks(chance, depth=0):
    blocks = []
    for _ in range(chance.randint(1, 2 if depth else 4)):
        kind = chance.choice(["text", "text", "fixed", "quote", "list", "note"] if depth < 2 else ["text"])
        if kind == "text":
            blocks.append(make_paragraph(chance))
        elif kind == "fixed":
            blocks.append(chance.choice(FIXED))
        else:
            first, rest = {
                "quote": [("> ", "> "), (">", ">"), ("> ", "")],
                "list": [("- ", "  "), ("1. ", "   "), ("* [ ] ", "  "), ("-\t", "\t")],
                "note": [("[^1]: ", "    ")],
            }[kind][chance.randrange({"quote": 3, "list": 4, "note": 1}[kind])]
            items = [make_blocks(chance, depth + 1) for _ in range(chance.randint(1, 2))]
            blocks.append("\n".join(first + item.replace("\n", f"\n{rest}") for item in items))
    return "\n\n".join(blocks)


def make_document(seed):
    chance = random.Random(seed)
    text = chance.choice(["", "---\ntitle: The very old bridge\n---\n"]) + make_blocks(chance)
    text += chance.choice(["", "\n", "\n\n[ref]: https://x.org/ref\n"])
    return text.replace("\n", chance.choice(["\n", "\n", "\r\n"]))


def structure(text):
    """Every token, with its code and targets, but for the plain words of paragraphs outside links."""
    found, previous = [], None
    for token in READER.parse(text):
        is_prose = token.type == "inline" and previous == "paragraph_open"
        found.append(
            (token.type, token.markup, token.info, token.hidden, token.attrs, is_prose or token.content)
        )
        links = 0
        for child in token.children if is_prose else ():
            links += (child.type == "link_open") - (child.type == "link_close")
            if links or child.type not in ("text", "softbreak"):
                found.append((child.type, child.markup, child.content, child.attrs))
        previous = token.type
    return found


def check(compressor, seed):
    text, chance = make_document(seed), random.Random(seed)
    budget = chance.choice(
        [
            {},
            {"rate": chance.choice([0.2, 0.6, 0.8])},
            {"rate": 0.5, "scope": "sentence"},
            {"max_chars": len(text) * 3 // 4},
        ]
    )

    result = compressor.compress(text, **budget)

    assert structure(result.compressed) == structure(text), (seed, text, result.compressed)
    pieces = [text[start:end] for start, end in result.spans]
    assert "".join("".join(pieces).split()).lower() == "".join(result.compressed.split()).lower(), seed
    runs = re.compile(r"[^\W_]+")
    assert runs.findall(" ".join(pieces).lower()) == runs.findall(result.compressed.lower()), seed
    edges = [edge for span in result.spans for edge in span]
    assert edges == sorted(edges) and not any(
        0 < at < len(text) and text[at - 1 : at + 1].isalnum() for at in edges
    )
    assert "\r" not in text or "\n" not in result.compressed.replace("\r\n", "")
    if "max_chars" in budget:
        assert result.budget_met == (len(result.compressed) <= budget["max_chars"])
    return result


@pytest.mark.parametrize("options", [{}, {"method": "random", "guards": False}], ids=str)
def test_structure_code_and_targets_survive(options):
    compressor = tersely.Compressor(markup="markdown", **options)

    results = [check(compressor, seed) for seed in range(40)]

    assert sum(one.kept_words for one in results) < 0.8 * sum(one.source_words for one in results)
