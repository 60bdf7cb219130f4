"""The Markdown that Tersely reads: CommonMark, with GitHub's tables, footnotes and formulas."""

import re
from collections import ChainMap
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

References = dict[str, dict[str, str]]

# What other dialects and site generators give a meaning: TeX's own delimiters, templates, wiki links,
# citations, attributes, and references that are defined in another file.
_OPAQUE = re.compile(
    r"""\\\(.{1,999}?\\\) | \\\[.{1,999}?\\\] | \$\ [^$\n\\^_=]{0,99}[\\^_=][^$\n]{0,199}\ \$(?!\d)
    | \{\{.{1,299}?\}\} | \{%.{1,299}?%\} | \{[:#.][^{}\n]{1,99}\} | \$\{[^{}\n]{1,99}\}
    | !?\[\[[^\[\]\n]{1,199}\]\] | \[-?@[^\[\]]{1,199}\] | !?\[[^\[\]]{1,199}\]\[[^\[\]]{0,99}\]""",
    re.VERBOSE | re.DOTALL,
)
# A line of its own inside a paragraph: an alert's or admonition's label, attributes, or a row of a table.
# A no-break space after a heading's marks is a common slip.
LABEL = re.compile(r"\[![A-Za-z]+\].*|(?::::|!!!|\?\?\?\+? |=== \").*|\{[:%].*\}|\|.*\||#{1,6}\xa0.*")
# A task's box, or the colon of a definition.
MARKER = re.compile(r"(?:\[[ xX]\]|:)[ \t]+(?=\S)")
_PLAIN = re.compile(r"[A-Za-z][^\\`*_\[<$~{\r\n]*")
_LINE_START = re.compile(r"(?:\r\n?|\n)[ \t>]*")


def _note_end(state: StateInline, silent: bool) -> bool:
    """Inline tokens have no positions. This rule runs first, just where the last token ended."""
    if not silent and state.tokens:
        state.tokens[-1].meta.setdefault("end", state.pos)
    return False


def _opaque(state: StateInline, silent: bool) -> bool:
    match = _OPAQUE.match(state.src, state.pos, state.posMax)
    if not match or (match[0][0] in "![" and silent):  # a link's text may hold brackets
        return False
    if not silent:
        state.push("opaque", "", 0).content = match[0]
    state.pos = match.end()
    return True


def _formula(state: StateInline, silent: bool) -> bool:
    """TeX's delimiters must be tried before a backslash is read as an escape."""
    return state.src[state.pos] == "\\" and _opaque(state, silent)


class _Dialect(MarkdownIt):
    def __init__(self) -> None:
        super().__init__("commonmark", {"maxNesting": 100})
        self.enable(["table", "strikethrough"]).use(amsmath_plugin)
        self.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
        self.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
        self.inline.ruler.before("text", "note_end", _note_end)
        self.inline.ruler.before("escape", "formula", _formula)
        self.inline.ruler.push("opaque", _opaque)
        self.disable(["inline", "text_join"])
        # Each chain of rules is compiled on first use, which threads must not race for.
        self.parse("a")
        self.inline.parse("*a*", self, {}, [])

    def validateLink(self, url: str) -> bool:
        """Nothing is rendered, and a `data:` target is kept like any other."""
        return True


_PARSER = _Dialect()


def parse_blocks(text: str, references: References | ChainMap[str, Any]) -> list[Token]:
    """Link definitions are added to `references`."""
    return _PARSER.parse(text, {"references": references})


def parse_inline(text: str, references: References) -> list[Token]:
    return _PARSER.inline.parse(text, _PARSER, {"references": references}, [])


def reads_alike(source: str, shortened: str, references: References) -> bool:
    """Whether a paragraph has the same markup after some of its words were deleted."""
    if source == shortened or (_PLAIN.fullmatch(source) and _PLAIN.fullmatch(shortened)):
        return True
    return _structure(source, references) == _structure(shortened, references)


def _structure(paragraph: str, references: References) -> list[object]:
    """All that a paragraph's source says, but for its words."""
    lines = _LINE_START.split(paragraph)
    found: list[object] = [True for line in lines if LABEL.fullmatch(line.rstrip()) or MARKER.match(line)]
    for block in parse_blocks("\n".join(lines), ChainMap({}, references)):
        found.append(block.type)
        for token in parse_inline(block.content, references) if block.type == "inline" else ():
            if token.type not in ("text", "text_special", "softbreak"):
                found.append((token.type, token.content, token.attrs))
    return found
