import pytest

from tersely.syntax.parser import load_parser
from tersely.syntax.spacy_model import locate
from tersely.syntax.units import split_units


def parse(text, **options):
    return load_parser(locate()).parse([text], **options)[0]


@pytest.mark.parametrize(
    ("text", "units"),
    [
        ('"It doesn’t," Dr. Lee said.', '" It doesn’t , " Dr. Lee said .'),
        ("(see https://x.org/a?b=1).", "( see https://x.org/a?b=1 ) ."),
        ("$4.75, 12.5% and f(x)", "$4.75 , 12.5% and f(x)"),
        ("x[3]—very slow.[3]", "x[3] — very slow . [3]"),
        ("at No. 10, in the '90s", "at No. 10 , in the '90s"),
        ("(CNN)The --dry-run flag", "( CNN ) The --dry-run flag"),
    ],
)
def test_units(text, units):
    assert [unit.text for unit in split_units(text, 0, len(text))] == units.split()


@pytest.mark.parametrize(
    "marked",
    [
        "Mr. J. Smith left at 5 p.m. on Friday. |He came back.",
        '"Why?" Smith asked. |"Because," she said.',
        "A Heading\n\n|The text starts here.\n|- One item\n|- Another item",
        "This paragraph was wrapped by an editor at about sixty columns and\nso runs over two lines.",
        "The drug (see Table 2. It lists them) works. |It is cheap.",
        "WARNING: DO NOT\nOPEN THE COVER.",
        "the text is in lower case . |it has two sentences .",
    ],
)
def test_sentences(marked):
    text = marked.replace("|", "")

    assert [text[one.start : one.end] for one in parse(text)] == [part.strip() for part in marked.split("|")]


def test_quotations_pair_across_sentences_and_an_unpaired_mark_is_left_alone():
    first, second, third = parse('"It rained. We left," he said. The players\' bus was late.')

    assert (first.pairs, second.pairs, third.pairs) == ([(0, len(first))], [(-1, 3)], [])


def test_an_overlong_sentence_is_parsed_in_pieces():
    pieces = parse("one more word, " * 120)

    assert [piece.continues for piece in pieces] == [False, True, True, True]
    assert max(map(len, pieces)) <= 150
