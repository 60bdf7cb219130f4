"""From texts to documents: set aside what can't be compressed, and parse the rest."""

from collections.abc import Sequence

from tersely.document import Document
from tersely.limits import MOST_LINES, MOST_UNITS, check_limit
from tersely.markup.layout import Layout
from tersely.markup.plain import read_plain
from tersely.syntax.parser import Parser

_MARKS = ',.;:!?()[]{}"“”‘—'


def read_documents(
    parser: Parser, texts: Sequence[str], *, guards: bool, pretokenized: bool, one_sentence: bool, markup: str
) -> list[Document]:
    """With `one_sentence`, each text is a sentence to be scored or learnt from, and none is set aside."""
    if one_sentence:
        parsed = parser.parse(texts, pretokenized=pretokenized, one_sentence=True)
        return [Document(*pair, guards, pretokenized, True) for pair in zip(texts, parsed, strict=True)]
    layouts = [_lay_out(text, pretokenized, markup) for text in texts]
    prose = [(layout.prose, layout.blocks) for layout in layouts]
    parsed = parser.parse_blocks(prose, pretokenized=pretokenized, one_sentence=False)
    documents = []
    for text, layout, sentences in zip(texts, layouts, parsed, strict=True):
        document = Document(
            text,
            sentences,
            guards,
            pretokenized,
            False,
            markup,
            verbatim=layout.verbatim,
            references=layout.references,
        )
        if origins := layout.origins:
            document.pinned = {unit for own in sentences for unit in own.units if origins.place(unit, text)}
        if guards:
            document.pinned.update(sentences[index].units[-1] for index in document.introductions)
        document.protected |= document.pinned
        documents.append(document)
    return documents


def _lay_out(text: str, pretokenized: bool, markup: str) -> Layout:
    lines = max(text.count("\n"), text.count("\r"))
    check_limit("The text has {} lines", lines, MOST_LINES)
    if markup == "markdown":
        check_limit("The text has {} lines and table cells", lines + text.count("|"), MOST_LINES)
        from tersely.markup.markdown import read_markdown

        layout = read_markdown(text)
    else:
        layout = read_plain(text, pretokenized)
    if len(text) > MOST_UNITS:
        prose = " ".join(layout.prose[block.start : block.end] for block in layout.blocks)
        size = len(prose.split()) + (0 if pretokenized else sum(map(prose.count, _MARKS)))
        check_limit("The text has {} words and marks", size, MOST_UNITS)
    return layout
