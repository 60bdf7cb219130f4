import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import BertWordPieceTokenizer, ByteLevelBPETokenizer, Tokenizer

import tersely

TEXT = (
    "The old bridge, which the city built in 1910, will not open on Monday. Engineers (most of them local) "
    'found "serious" cracks in two of its piers last week.\n\nDrivers must use the ferry for now. It '
    "runs every hour from the northern quay, and costs $4.50 for a small car."
)


@pytest.fixture(scope="module", params=[ByteLevelBPETokenizer, BertWordPieceTokenizer])
def trained(request, tmp_path_factory):
    """A file that pads and truncates, as many on the hub do, and a count that does neither."""
    tokenizer = request.param()
    tokenizer.train_from_iterator([TEXT], vocab_size=320, min_frequency=1, show_progress=False)
    tokenizer.add_special_tokens(["<|end|>"])
    plain = Tokenizer.from_str(tokenizer.to_str())
    plain.encode_special_tokens = True
    tokenizer.enable_truncation(16)
    tokenizer.enable_padding(length=16)
    file = tmp_path_factory.mktemp("tokenizer") / "tokenizer.json"
    tokenizer.save(str(file))
    return file, lambda text: len(plain.encode(text, add_special_tokens=False))


@settings(max_examples=12, derandomize=True, deadline=None)
@given(share=st.floats(0.4, 0.95), method=st.sampled_from(["neural", "lead", "mcdonald"]))
def test_the_final_text_is_within_the_budget_and_near_it(trained, share, method):
    file, count = trained
    limit = int(share * count(TEXT))

    result = tersely.compress(TEXT, max_tokens=limit, tokenizer=file, method=method)

    assert result.budget_met and 0.85 * limit <= count(result.compressed) <= limit


def test_a_special_token_in_a_text_costs_what_its_characters_do(trained):
    file, count = trained
    text = "The ferry runs every hour from the northern quay <|end|> now."

    assert count("<|end|>") > 1
    assert tersely.compress(text, max_tokens=count(text), tokenizer=file).compressed == text
    assert tersely.compress(text, max_tokens=count(text) - 1, tokenizer=file.parent).compressed != text


def test_half_an_emoji_is_counted(trained):
    result = tersely.compress(f"{TEXT} \ud83d", max_tokens=40, tokenizer=trained[0])

    assert result.budget_met and result.kept_words < result.source_words


def with_start_and_end(text):
    return 2 + len(text.split())


def test_a_function_counts_and_its_own_tokens_are_paid_once():
    compressor = pickle.loads(pickle.dumps(tersely.Compressor(tokenizer=with_start_and_end)))

    assert compressor.compress(TEXT, max_tokens=27) == compressor.compress(TEXT, max_words=25)


@pytest.mark.parametrize(
    "arguments, error, message",
    [
        ({}, tersely.UsageError, "needs a tokenizer"),
        ({"tokenizer": str.split}, tersely.UsageError, "must return the number"),
        ({"tokenizer": 5}, tersely.UsageError, "function that counts"),
        ({"tokenizer": "missing.json"}, tersely.UsageError, "no file"),
        ({"tokenizer": __file__}, tersely.ModelError, "not a Hugging Face tokenizer.json"),
        ({"tokenizer": len, "rate": 0.5}, tersely.UsageError, "Give one budget"),
    ],
)
def test_a_wrong_call_names_its_cause(arguments, error, message):
    with pytest.raises(error, match=message):
        tersely.compress(TEXT, max_tokens=10, **arguments)
