import bz2
import gzip
import lzma
import math
import re
import shutil
import sys
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tersely.errors import ModelError, UsageError
from tersely.language_model import load_language_model, loading
from tersely.language_model.kenlm_model import KenLanguageModel

SAMPLES = Path(__file__).parents[1] / "samples/kenlm"
LN_10 = math.log(10)
SMALL = (
    "\\data\\\nngram 1=4\nngram 2=2\n\n"
    "\\1-grams:\n-99\t<s>\t-0.5\n-0.7\t</s>\n-0.3\tdog\t-0.2\n-1\t<unk>\n\n"
    "\\2-grams:\n-0.1\t<s> dog\n-0.4\tdog </s>\n\n\\end\\\n"
)


def load(tmp_path, content):
    path = tmp_path / "other.arpa"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return load_language_model(str(path))


@pytest.mark.parametrize("order", [2, 3])
def test_the_tables_give_the_score_of_every_subsequence(corpus, arpa_file, order):
    model = load_language_model(arpa_file(corpus, order, prune=1))
    words = ["w1", "w1", "w8", "unseen", "w2", "w1", "</s>"]
    bigrams, trigrams, end = model.bigrams(words), model.trigrams(words), len(words) + 1
    for size in range(end):
        for kept in combinations(range(1, end), size):
            expected = pytest.approx(model.score([words[at - 1] for at in kept]))
            path = [0, 0, *kept, end]
            assert sum(trigrams[tuple(path[at : at + 3])] for at in range(size + 1)) == expected
            if order == 2:
                assert sum(bigrams[pair] for pair in pairwise(path[1:])) == expected
    assert np.isfinite(trigrams).sum() == math.comb(end + 1, 3) + end
    assert np.isfinite(bigrams).sum() == math.comb(end + 1, 2)


@pytest.mark.parametrize("order", [2, 3, 5])
@pytest.mark.parametrize("options", [{}, {"prune": 1, "min_count": 2}, {"prune": 10**6}])
def test_kenlm_loads_our_file_and_agrees(kenlm, corpus, arpa_file, monkeypatch, order, options):
    path = arpa_file(corpus[:1400], order, **options)
    ours, reference = load_language_model(path), kenlm.Model(path)
    monkeypatch.setattr(loading, "KENLM_FROM_BYTES", 0)
    loading._load.cache_clear()
    adapter = load_language_model(path)
    assert isinstance(adapter, KenLanguageModel)
    for words in [[], *corpus[1380:1420]]:
        assert ours.score(words) / LN_10 == pytest.approx(reference.score(" ".join(words)), abs=1e-4)
        assert adapter.score(words) == pytest.approx(ours.score(words), abs=1e-4)
        np.testing.assert_allclose(adapter.bigrams(words), ours.bigrams(words), atol=1e-4)
        np.testing.assert_allclose(adapter.trigrams(words), ours.trigrams(words), atol=1e-4)


def test_kenlm_agrees_on_the_shipped_model(kenlm, tmp_path):
    path = tmp_path / "shipped.arpa"
    path.write_bytes(gzip.decompress((loading.SHIPPED_FOLDER / loading.SHIPPED_ARPA).read_bytes()))
    text = "the congress didn't pass zorblat's bill last year"
    expected = kenlm.Model(str(path)).score(text)
    assert load_language_model(None).score(text.split()) / LN_10 == pytest.approx(expected, abs=1e-4)


def test_the_shipped_model_knows_english():
    model = load_language_model(None)
    assert model.score("we must protect the people".split()) > model.score(
        "the must people we protect".split()
    )
    common, rare, unseen = model.frequencies(["the", "lobster", "zorblat"])
    assert 0.1 > common > 100 * rare > 100 * unseen == 100 * (1 / model.total_words)


def test_a_binary_model_scores_as_its_arpa_file_does(kenlm):
    """The sample is from `build_binary trie lmplz-pruned.arpa`."""
    binary, text = (load_language_model(str(SAMPLES / f"lmplz-pruned.{kind}")) for kind in ("bin", "arpa"))
    words = [*(SAMPLES / "corpus.txt").read_text().split()[:12], "unseen"]
    np.testing.assert_allclose(binary.trigrams(words), text.trigrams(words), atol=1e-4)


def test_a_binary_model_without_kenlm_names_the_extra(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "kenlm", None)
    with pytest.raises(ModelError, match=r"tersely\[kenlm\]"):
        load(tmp_path, (SAMPLES / "lmplz-pruned.bin").read_bytes())


def test_a_truncated_binary_model_is_named(kenlm, tmp_path):
    with pytest.raises(ModelError, match=r"other\.arpa is damaged"):
        load(tmp_path, (SAMPLES / "lmplz-pruned.bin").read_bytes()[:300])


@pytest.mark.parametrize(
    "content",
    [
        SMALL,
        SMALL.replace("\n", "\r\n"),
        SMALL.replace("\t", "  "),
        SMALL.replace("ngram 1=4", "ngram  1=   4"),
        SMALL.replace("dog", "DOG").replace("<unk>", "<UNK>"),
        "\ufeffMade by another toolkit.\n\n" + SMALL,
        *(pack.compress(SMALL.encode()) for pack in (gzip, bz2, lzma)),
    ],
    ids="plain crlf spaces padded capitals preamble gzip bz2 xz".split(),
)
def test_other_toolkits_files_are_read(tmp_path, content):
    model = load(tmp_path, content)
    assert model.score(["dog"]) / LN_10 == pytest.approx(-0.1 - 0.4)
    assert model.score(["dog", "cat"]) / LN_10 == pytest.approx(-0.1 + (-0.2 - 1) - 0.7)


def test_a_closed_vocabulary_gives_an_unknown_word_a_finite_score(tmp_path):
    model = load(tmp_path, SMALL.replace("-1\t<unk>\n", "").replace("1=4", "1=3"))
    assert model.score(["cat"]) / LN_10 == pytest.approx(-0.5 - 100 - 0.7)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("", "no ARPA file"),
        (SMALL[:-20], "cut short"),
        (gzip.compress(SMALL.encode(), mtime=0)[:-12], "ended before"),
        (SMALL.replace("-0.4\tdog </s>\n", ""), "declares 2 2-grams, and holds 1"),
        (SMALL.replace("ngram 2=2\n", ""), "declares 1 orders"),
        (SMALL.replace("dog </s>", "dog"), "is no 2-gram"),
        (SMALL.replace("dog </s>", "cat </s>"), "'cat' is not among"),
        (SMALL.replace("dog </s>", "<s> dog"), "listed twice"),
        (SMALL.replace("-0.4", "0.4"), "no log-probability"),
        (SMALL.replace("-0.2", "nan"), "no log-probability"),
        (SMALL.replace("-0.4", "-0,4"), "-0,4"),
        (SMALL.replace("</s>", "end"), "no 1-gram </s>"),
        (SMALL.replace("dog", "dög").encode("latin-1"), "UTF8"),
    ],
    ids=lambda value: str(len(value)),
)
def test_a_damaged_file_is_named_with_its_fault(tmp_path, content, reason):
    with pytest.raises(ModelError, match=rf"other\.arpa is damaged: .*{re.escape(reason)}"):
        load(tmp_path, content)


def test_a_wrong_path_is_a_wrong_call(tmp_path):
    with pytest.raises(UsageError, match="doesn't exist"):
        load_language_model(str(tmp_path / "nothing"))
    with pytest.raises(UsageError, match="not a language model"):
        load_language_model(str(tmp_path))


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(SAMPLES.parent / "language-model-1", tmp_path / "model"))


@pytest.mark.parametrize(
    ("content", "message"), [("{", "is damaged"), ("[]", "is damaged"), ('{"format_version": 2}', "Upgrade")]
)
def test_a_damaged_or_newer_manifest_is_named(folder, content, message):
    (folder / "manifest.json").write_text(content)
    with pytest.raises(ModelError, match=rf"manifest\.json .*{message}"):
        load_language_model(str(folder))


@pytest.mark.parametrize("count", [0, -1, None, "many"])
def test_frequencies_that_have_no_logarithm_are_named(folder, count):
    pq.write_table(pa.table({"word": ["dog"], "count": [count]}), folder / "frequencies/own.parquet")
    with pytest.raises(ModelError, match=r"own\.parquet is damaged"):
        load_language_model(str(folder))
