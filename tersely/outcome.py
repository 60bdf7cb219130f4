"""From what a method chose to a `Result`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from tersely.document import Document, Selection
from tersely.methods.method import Choice
from tersely.rendering import Kept, add_verbatim, render, render_paragraphs, spans_of, tidy
from tersely.result import PASSED_THROUGH, Result, SentenceResult
from tersely.syntax.sentence import Sentence

# For each sentence; None where it is dropped.
Choices = list[Choice | None]


class Outcome(NamedTuple):
    result: Result
    selection: Selection


def masks(choices: Choices) -> Selection:
    return [choice.keep if choice else None for choice in choices]


def outcome_of(document: Document, choices: Choices, met: bool, verbatim: bool = True) -> Outcome:
    """With `verbatim`, a text that loses nothing keeps its white space too."""
    selection = masks(choices)
    kept = tidy(document, selection)
    if document.markup == "markdown" and (misread := _misread(document, kept)):
        for index in misread:
            selection[index] = [True] * len(document.sentences[index])
        kept = tidy(document, selection)
    has_text = bool(selection or document.verbatim)
    untouched = verbatim and has_text and all(mask and all(mask) for mask in selection)
    sentences = [
        SentenceResult(
            start=document.sentences[whole[0]].start,
            end=document.sentences[whole[-1]].end,
            spans=spans_of(document, units),
            flags=_flags(choices[whole.start : whole.stop]),
        )
        for whole, units in zip(document.wholes, kept, strict=True)
    ]
    flags = _flags(choices)
    if document.passed_through:
        flags = sorted([*flags, PASSED_THROUGH])
        sentences += [
            SentenceResult(start=start, end=end, spans=[(start, end)], flags=[PASSED_THROUGH])
            for start, end, _ in document.passed_through
        ]
        sentences.sort(key=lambda sentence: sentence.start)
    result = Result(
        compressed=document.text if untouched else render(document, kept),
        source=document.text,
        spans=add_verbatim(document, [span for sentence in sentences for span in sentence.spans]),
        budget_met=met,
        flags=flags,
        sentences=sentences,
    )
    return Outcome(result, selection)


def add_flags(document: Document, outcome: Outcome, flags: Mapping[Sentence, Sequence[str]]) -> Outcome:
    more = {
        document.sentences[whole[0]].start: {
            flag for at in whole for flag in flags.get(document.sentences[at], ())
        }
        for whole in document.wholes
    }
    sentences = [
        replace(sentence, flags=sorted({*sentence.flags, *more.get(sentence.start, ())}))
        for sentence in outcome.result.sentences
    ]
    every = sorted(set(outcome.result.flags).union(*more.values()))
    return Outcome(replace(outcome.result, sentences=sentences, flags=every), outcome.selection)


def _flags(choices: Choices) -> list[str]:
    return sorted({flag for choice in choices if choice for flag in choice.flags})


def _misread(document: Document, kept: Kept) -> list[int]:
    """The sentences of paragraphs where deletions made markup, as by leaving "1999." to start a line."""
    from tersely.markup.dialect import reads_alike

    sentences = document.sentences
    return [
        index
        for paragraph, rendered in zip(document.paragraphs, render_paragraphs(document, kept), strict=True)
        if not reads_alike(
            document.text[sentences[paragraph[0]].start : sentences[paragraph[-1]].end],
            rendered,
            document.references,
        )
        for index in paragraph
    ]
