import numpy as np
import pytest

from tersely import importance
from tersely.syntax.parser import load_parser
from tersely.syntax.spacy_model import locate
from tersely.worth import value_words

TEXT = "The mill in Ghent hired 40 workers. Later, the mill in Ghent hired 40 workers again."


def parse(text):
    return load_parser(locate()).parse([text])[0]


@pytest.mark.parametrize("text", ["Go.", TEXT, " ".join([TEXT] * 30)])
def test_the_average_word_is_worth_one_in_a_text_of_any_length(text):
    assert sum(own.sum() for own in value_words(parse(text))) == pytest.approx(len(text.split()))


def test_only_a_first_mention_gains_over_its_importance():
    sentences = parse(TEXT)
    first, second = (
        {sentence.words[at]: worth[at] / weights[at] for at in sentence.word_positions}
        for sentence, worth, weights in zip(
            sentences, value_words(sentences), importance.weigh(sentences), strict=True
        )
    )

    assert np.allclose(list(second.values()), first["hired"])
    assert min(first["40"], first["ghent"], first["mill"]) > 1.1 * first["hired"]
