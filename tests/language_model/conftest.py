import random

import pytest

from tersely.language_model.arpa import write_arpa
from tersely.language_model.counting import count_ngrams, sum_counts
from tersely.language_model.kneser_ney import estimate


@pytest.fixture(scope="session")
def corpus():
    """Sentences with Zipf's long tail, in which a word depends on the one before."""
    chance, sentences = random.Random(0), []
    for _ in range(1500):
        sentence, previous = [], 0
        for _ in range(chance.randint(1, 12)):
            previous = (previous * 7 * chance.randint(0, 1) + int(chance.paretovariate(0.7))) % 2000
            sentence.append(f"w{previous}")
        sentences.append(sentence)
    return sentences


@pytest.fixture(scope="session")
def train():
    def train(sentences, order=3, **options):
        return estimate(sum_counts([count_ngrams(sentences, order)], order), **options)

    return train


@pytest.fixture
def arpa_file(tmp_path, train):
    def arpa_file(sentences, order=3, **options):
        path = tmp_path / "a model.arpa"
        path.write_bytes(b"".join(write_arpa(train(sentences, order, **options).ngrams)))
        return str(path)

    return arpa_file


@pytest.fixture
def kenlm():
    return pytest.importorskip("kenlm", reason="KenLM is an extra: pip install '.[kenlm]'")
