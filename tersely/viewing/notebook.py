"""What a notebook shows for a result or an explanation."""

from typing import TYPE_CHECKING

from tersely.viewing.edits import opening
from tersely.viewing.pages import render_page

if TYPE_CHECKING:
    from tersely.result import Result
    from tersely.viewing.verdicts import Explanation

# A view is saved in the notebook's file, which a whole book would swell.
_MOST_CHARACTERS = 20_000
_MOST_WORDS = 2_000
_SENTENCE_CHARACTERS = 1_000


def show_result(result: "Result") -> str:
    shown, left_out = opening(result.source, result.spans, _MOST_CHARACTERS)
    return render_page("result.html", result=result, stretches=shown, left_out=left_out)


def show_explanation(explanation: "Explanation") -> str:
    shown, room = [], _MOST_WORDS
    for sentence in explanation.sentences:
        if room <= 0:
            break
        text = explanation.result.source[sentence.start : sentence.end]
        spans = [(one.start - sentence.start, one.end - sentence.start) for one in sentence.words if one.kept]
        shown.append((sentence, opening(text, spans, _SENTENCE_CHARACTERS)[0], sentence.words[:room]))
        room -= len(sentence.words) + 1
    left_out = len(explanation.words) - sum(len(words) for *_, words in shown)
    return render_page("explanation.html", result=explanation.result, sentences=shown, left_out=left_out)
