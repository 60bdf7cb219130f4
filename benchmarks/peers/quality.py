"""Score the outputs: length, answers kept and damaged cases."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from benchmarks.peers.output import Output, Span, budget, count_kept
from benchmarks.peers.running import Outputs
from tersely.evaluation.question_files import Paragraph
from tersely.evaluation.resampling import Scores
from tersely.metrics import answers_kept
from tests.guards.test_cases import damage

RATE = 0.6
CASE_RATES = (0.4, 0.6, 0.8)

# A language model can often answer without these, and the prompt compressors drop them by design.
_FUNCTION_WORDS = frozenset(
    """a an the and of to in on at by for from with as that which
    is are was were be been its their his her s""".split()
)


def measure_lengths(paragraphs: Sequence[Paragraph], outputs: Outputs, way: str) -> dict[str, float]:
    texts = [one.text for one in paragraphs]
    kept = np.array([count_kept(text, outputs[text, RATE][way]) for text in texts])
    limits = np.array([budget(text, RATE) for text in texts])
    return {
        "rate": kept.sum() / sum(len(text.split()) for text in texts),
        "error": np.mean(np.abs(kept - limits) / limits),
        "over": int((kept > limits).sum()),
        "worst": max(0, np.max(kept / limits) - 1),
    }


def keeps_content(source: str, output: Output, answer: Span) -> bool:
    """Whether each of the answer's words stays, function words apart."""
    start, end = answer
    words = list(re.compile(r"\w+").finditer(source, start, end))
    content = [word for word in words if word[0].lower() not in _FUNCTION_WORDS] or words
    return output.characters >= {at for word in content for at in range(*word.span())}


def score_answers(paragraphs: Sequence[Paragraph], outputs: Outputs, way: str) -> Scores:
    """Two columns: `answers_kept`, as `tersely questions` has it, and the same for content words alone."""
    rows = []
    for one in paragraphs:
        output, answers = outputs[one.text, RATE][way], [question.answer for question in one.questions]
        whole = answers_kept.find_survivors(one.text, output.text, answers)
        content = [keeps_content(one.text, output, answer) for answer in answers]
        rows.append([answers_kept.measure(whole), answers_kept.measure(content)])
    table = np.array(rows, np.float64)
    return Scores(table[:, :, 0], table[:, :, 1], np.arange(len(paragraphs)))


def check_cases(cases: Sequence[Mapping[str, Any]], outputs: Outputs) -> dict[str, int]:
    """Keeping all of a case or none of it damages nothing, so those outputs are counted too."""
    tried = [(case, rate, outputs[case["text"], rate]["fitted"]) for case in cases for rate in CASE_RATES]
    damaged = [case["text"] for case, _, output in tried if damage(case, output)]
    lengths = [(count_kept(case["text"], output), budget(case["text"], rate)) for case, rate, output in tried]
    return {
        "cases": len(set(damaged)),
        "outputs": len(damaged),
        "over": sum(kept > limit for kept, limit in lengths),
        "empty": sum(not kept for kept, _ in lengths),
    }
