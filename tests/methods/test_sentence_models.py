"""What `word-based`, `mcdonald` and `ilp` all promise: budgets, guards, training and stored models."""

import io
import itertools
import json
import math
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

import tersely
from tersely.budget import Measure
from tersely.constraints import HARD
from tersely.document import unit_costs
from tersely.errors import ModelError, UsageError
from tersely.methods import find_model
from tersely.methods.model_folder import describe_model, open_model
from tersely.pipelines.progress import Progress
from tersely.pipelines.result_folder import ResultFolder
from tersely.pipelines.train import train_model

METHODS = ["word-based", "mcdonald", "ilp"]
SAMPLES = Path(__file__).parents[1] / "samples"
ARTICLE = (
    "The city council, which met late on Monday, will not reopen the old bridge over the river this year. "
    "Engineers from the county found deep cracks in two of its arches during a routine inspection. "
    "Repairs could cost $4.5 million, according to a report that was published last week."
)
PAIRS = [
    {"original": f"{who} {did} the {kind} {thing} on {day}.", "compressed": f"{who} {did} the {thing}."}
    for (who, day), (did, kind), thing in itertools.product(
        [("Ann", "Monday"), ("Tom", "Friday")],
        [("sold", "red"), ("painted", "new")],
        ["car", "boat", "house"],
    )
]
UNSEEN = "Mary bought the green truck on Tuesday."


def train(folder, method, language_model=None, pairs=PAIRS, **options):
    folder.mkdir(exist_ok=True)
    (folder / "pairs.jsonl").write_text("".join(json.dumps(pair) + "\n" for pair in pairs))
    train_model(
        [str(folder / "pairs.jsonl")],
        ResultFolder(str(folder / "model"), overwrite=False),
        method=method,
        headline=[],
        dev=[],
        options=options,
        seed=0,
        spacy_model=None,
        tsv_quoting="auto",
        progress=Progress(),
        language_model=language_model,
    )
    return folder / "model"


def write_language_model(path, liked):
    """Every word is unlikely but one."""
    unigrams = {"<unk>": -9, "<s>": -99, "</s>": -1, liked: -0.1}
    lines = "".join(f"{score}\t{word}\n" for word, score in unigrams.items())
    path.write_text(f"\\data\\\nngram 1=4\n\n\\1-grams:\n{lines}\n\\end\\\n")
    return path


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("guards", [True, False])
def test_budgets_are_met_and_used(method, guards):
    compressor = tersely.Compressor(method=method, guards=guards, protect="Monday")
    limit = math.ceil(0.6 * len(ARTICLE.split()))

    by_words, by_characters = (
        compressor.compress(ARTICLE, rate=0.6),
        compressor.compress(ARTICLE, max_chars=150),
    )

    assert limit - 2 <= by_words.kept_words <= limit
    assert 130 <= len(by_characters.compressed) <= 150
    assert "Monday" in by_words.compressed and "Monday" in by_characters.compressed


@pytest.mark.parametrize("method", METHODS)
def test_every_row_meets_the_guards(method):
    compressor = tersely.Compressor(method=method)
    (document,) = compressor._parse([ARTICLE])
    for sentence in document.sentences:
        clauses = document.constrain(sentence)

        proposal = compressor._load()[1].propose(sentence, clauses, unit_costs(sentence, Measure.WORDS))

        assert len(proposal.frontier.masks) > 5
        assert all(
            one.holds(row) for row in proposal.frontier.masks for one in clauses if one.penalty == HARD
        )


@pytest.mark.parametrize("method", METHODS)
def test_a_headline_is_shorter_than_an_edit(method):
    edit, headline = (tersely.compress(ARTICLE, method=method, style=style) for style in ("edit", "headline"))

    assert headline.kept_words < edit.kept_words


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "text", ["...", "Go", "(All of it.)", "- 🙂 \ud83d", 'He said: "', "a " * 160], ids=range(6)
)
def test_odd_texts_come_back_as_spans_of_themselves(method, text):
    for guards, budget in itertools.product([True, False], [{}, {"rate": 0.5}]):
        result = tersely.compress(text, method=method, guards=guards, **budget)

        kept = "".join(text[start:end] for start, end in result.spans)
        assert "".join(kept.split()).lower() == "".join(result.compressed.split()).lower() != ""


@pytest.mark.parametrize("method", ["word-based", "ilp"])
def test_a_word_that_the_document_repeats_is_more_significant(method):
    compressor = tersely.Compressor(method=method)
    (document,) = compressor._parse(["The bridge is old. Ann crossed the bridge."])
    loaded, last = compressor._load()[1], document.sentences[-1]

    ratios = (
        loaded.within([document]).terms(last)["significance"][[1, 3]]
        / loaded.terms(last)["significance"][[1, 3]]
    )

    assert ratios == pytest.approx([1, 1 + math.log(2)])
    assert loaded.terms(last)["significance"][2] == 0


@pytest.mark.parametrize("method", ["word-based", "ilp"])
def test_the_language_model_decides_and_is_part_of_the_fingerprint(method, tmp_path):
    compressors = {
        word: tersely.Compressor(method=method, language_model=write_language_model(tmp_path / word, word))
        for word in ("big", "green")
    }

    for word, compressor in compressors.items():
        copied = pickle.loads(pickle.dumps(compressor))
        assert (
            copied.compress("Ann sold a big green car.", max_words=5).compressed == f"Ann sold a {word} car."
        )
    assert compressors["big"].fingerprint() != compressors["green"].fingerprint()


def test_a_language_model_must_exist_and_have_a_use(tmp_path):
    with pytest.raises(UsageError, match="doesn't exist"):
        tersely.Compressor(method="ilp", language_model=tmp_path / "absent")
    with pytest.raises(UsageError, match="reads no language model"):
        tersely.Compressor(method="lead", language_model=tmp_path)


@pytest.mark.parametrize("options", [{}, {"loss": "relations", "language_model_feature": True}], ids=str)
def test_mcdonald_learns_what_to_drop(options, tmp_path):
    model = train(tmp_path, "mcdonald", **options)

    assert tersely.compress(UNSEEN, method="mcdonald", model=model).compressed == "Mary bought the truck."
    assert bool(open_model(model).training["language_model"]) == bool(options)


@pytest.mark.parametrize("method", ["word-based", "ilp"])
def test_tuning_follows_the_length_of_the_references(method, tmp_path):
    text = "Engineers from the county found cracks in the arches during an inspection in the spring."
    models = [
        train(tmp_path / name, method, pairs=[{"original": text, "compressed": compressed}])
        for name, compressed in (("short", "Engineers found cracks in the arches."), ("long", text))
    ]

    short, long = (tersely.compress(text, method=method, model=model) for model in models)

    assert short.kept_words < long.kept_words


def test_the_same_seed_gives_the_same_model(tmp_path):
    first, second = (open_model(train(tmp_path / name, "mcdonald")) for name in "ab")

    assert first.fingerprint == second.fingerprint


def test_an_unknown_loss_is_refused(tmp_path):
    with pytest.raises(UsageError, match="Choose words or relations"):
        train(tmp_path, "mcdonald", loss="bleu")


@pytest.mark.parametrize("method", METHODS)
def test_a_model_in_format_1_scores_as_it_did(method):
    folder = SAMPLES / f"{method}-model-1"
    compressor = tersely.Compressor(
        method=method, model=folder, guards=False, language_model=SAMPLES / "unigrams.arpa"
    )
    (document,) = compressor._parse([UNSEEN])
    (sentence,) = document.sentences

    proposal = compressor._load()[1].propose(sentence, [], unit_costs(sentence, Measure.WORDS))

    assert proposal.frontier.scores == pytest.approx(
        json.loads((folder / "scores.json").read_bytes()), abs=1e-4
    )


@pytest.mark.parametrize("method", METHODS)
def test_leaving_out_the_language_model_of_training_gives_a_warning(method, recwarn):
    tersely.compress(UNSEEN, method=method)
    assert not [one for one in recwarn if "language model" in str(one.message)]

    with pytest.warns(UserWarning, match="trained with another language model"):
        tersely.compress(UNSEEN, method=method, model=SAMPLES / f"{method}-model-1")


def _wrong_size():
    np.savez(content := io.BytesIO(), edit=np.zeros(3))
    return content.getvalue()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "content", [b"", b'{"edit": {"language": 1}}', _wrong_size()], ids=["empty", "json", "npz"]
)
@pytest.mark.parametrize("described", [False, True])
def test_a_damaged_model_file_is_named(method, content, described, tmp_path):
    folder = Path(shutil.copytree(find_model(method, None).path, tmp_path / "model"))
    (name,) = open_model(folder).files
    (folder / name).write_bytes(content)
    if described:
        describe_model(folder, method, [name], {})

    with pytest.raises(ModelError, match=f"{name} is damaged"):
        tersely.compress(UNSEEN, method=method, model=folder)
