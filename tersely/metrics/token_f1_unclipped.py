"""Token F1 as the published figures on the Google data have it (Kamigaito and Okumura 2020)."""

from tersely.metrics.example import Example, References, Statistic, Texts, aggregate, average, make_examples


def token_f1_unclipped(outputs: Texts, references: References, *, pretokenized: bool = False) -> float:
    """The mean over sentences. A token is right if the other side has it anywhere."""
    return aggregate(map(measure, make_examples(outputs, references=references, pretokenized=pretokenized)))


def measure(example: Example) -> Statistic:
    return average([_f1(example.output_tokens, reference) for reference in example.reference_tokens])


def _f1(output: list[str], reference: list[str]) -> float:
    shared = set(output) & set(reference)
    if not shared:
        return float(output == reference)
    precision = sum(token in shared for token in output) / len(output)
    recall = sum(token in shared for token in reference) / len(reference)
    return 2 * precision * recall / (precision + recall)
