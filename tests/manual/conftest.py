"""Reads the manual as a Markdown viewer and a shell would."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("tersely/models/*/*.md"))]
# One command: a here-document, or a line with its continuations.
COMMAND = re.compile(r"^.*<<'(\w+)'\n(?s:.*?)^\1$|^(?:.*\\\n)*.+", re.MULTILINE)


class Call(NamedTuple):
    """A `tersely` command in a line of shell."""

    arguments: list[str]
    input_from: list[str]  # the command whose output it reads


class Page:
    def __init__(self, path):
        self.path = path
        self.text = path.read_text(encoding="utf-8")
        self.tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(self.text)
        self.blocks = [token for token in self.tokens if token.type in ("fence", "code_block")]
        self.inline = [child for token in self.tokens for child in token.children or ()]
        self.code_spans = [token.content for token in self.inline if token.type == "code_inline"]

    def anchors(self):
        """As GitHub names them."""
        anchors = []
        for opening, heading in zip(self.tokens, self.tokens[1:], strict=False):
            if opening.type == "heading_open":
                title = "".join(child.content for child in heading.children)
                anchors.append(re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-"))
        repeats = [anchors[:at].count(anchor) for at, anchor in enumerate(anchors)]
        return {f"{anchor}-{n}" if n else anchor for anchor, n in zip(anchors, repeats, strict=True)}

    def links(self):
        targets = (token.attrs.get("href") or token.attrs.get("src") for token in self.inline)
        return [target for target in targets if target and "://" not in target]

    @staticmethod
    def commands(block):
        """Each command, with the output that a console block shows for it."""
        if block.info == "console":
            steps = re.split(r"^\$ ", block.content, flags=re.MULTILINE)[1:]
            return [step.partition("\n")[::2] for step in steps]
        return [(match[0], "") for match in COMMAND.finditer(block.content)]

    @staticmethod
    def call(command):
        if not re.search(r"(^\s*|\| )tersely ", command):
            return None
        lexer = shlex.shlex(command.replace("\\\n", " "), posix=True, punctuation_chars="|<>")
        lexer.whitespace_split = True
        words = list(lexer)
        start = words.index("tersely")
        end = next((at for at in range(start, len(words)) if words[at] in ("|", "<", ">")), len(words))
        source = ["cat", words[end + 1]] if words[end : end + 1] == ["<"] else words[:start][:-1]
        return Call(words[start + 1 : end], source)


@pytest.fixture(scope="session")
def manual():
    return {path.relative_to(ROOT).as_posix(): Page(path) for path in PAGES}


@pytest.fixture(params=[path.relative_to(ROOT).as_posix() for path in PAGES])
def page(request, manual):
    return manual[request.param]
