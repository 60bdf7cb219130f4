import re
import subprocess
import sys
from pathlib import Path

import apache_beam as beam
import pandas as pd
import pytest
import spacy
from apache_beam.testing.util import assert_that, equal_to
from datasets import Dataset
from spacy.tokens import DocBin

import tersely
from tersely.transforms import Compress, MinePairs

TEXTS = [
    "The old bridge, which the city built in the last century, will not open again on Monday.",
    "Prices rose very sharply in the small northern towns last year.",
]


@pytest.fixture(scope="module")
def compressor():
    return tersely.Compressor()


@pytest.fixture(scope="module")
def expected(compressor):
    return [result.compressed for result in compressor.pipe(TEXTS, rate=0.6)]


def test_the_pages_examples_run(tmp_path):
    page = (Path(__file__).parents[2] / "docs/integrations.md").read_text(encoding="utf-8")
    script = tmp_path / "example.py"
    script.write_text("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), encoding="utf-8")

    done = subprocess.run([sys.executable, script], capture_output=True, text=True, cwd=tmp_path)

    assert done.returncode == 0, done.stderr
    assert "'id': 1" in done.stdout and "'id': 2" not in done.stdout


@pytest.mark.parametrize("dtype", [object, "string", "string[pyarrow]"])
def test_pandas_keeps_its_index_and_nulls(compressor, expected, dtype, tmp_path):
    frame = pd.DataFrame({"text": pd.Series([TEXTS[0], None, TEXTS[1]], [7, 7, 3], dtype)})

    frame = frame.assign(**compressor.compress_column(frame["text"], rate=0.6))
    frame.to_parquet(tmp_path / "saved")
    frame = pd.read_parquet(tmp_path / "saved")

    assert frame["compressed"].dropna().tolist() == expected
    assert frame["compressed"].isna().tolist() == [False, True, False]
    assert " ".join(TEXTS[1][start:end] for start, end in frame["spans"].iloc[2]).startswith("Prices rose")


def test_a_datasets_flag_may_first_appear_in_a_later_batch(compressor, expected):
    dataset = Dataset.from_dict({"text": [*TEXTS, None, "今天的天气非常好，我们一起去公园散步。"]}).map(
        compressor.compress_column,
        input_columns="text",
        fn_kwargs={"rate": 0.6},
        batched=True,
        batch_size=1,
        writer_batch_size=1,
    )

    assert dataset["compressed"][:3] == [*expected, None]
    assert list(dataset["flags"]) == [[], [], None, ["passed-through"]]


def test_the_spacy_component_survives_saving_and_so_do_its_docs(tmp_path, expected):
    nlp = spacy.blank("en")
    nlp.add_pipe("tersely", config={"rate": 0.6})
    nlp.to_disk(tmp_path)
    nlp = spacy.load(tmp_path)

    stored = DocBin(docs=nlp.pipe([*TEXTS, ""], n_process=2, batch_size=2), store_user_data=True).to_bytes()

    docs = list(DocBin().from_bytes(stored).get_docs(nlp.vocab))
    assert [doc._.compressed for doc in docs] == [*expected, ""]
    kept = [token.text for token in docs[1] if token._.kept]
    assert kept == [token.text for span in docs[1].spans["tersely"] for token in span]
    assert kept == [token.text for token in nlp.make_doc(expected[1])]


def test_the_beam_transforms_add_columns_and_mine_pairs(expected):
    article = {"id": 4, "article": TEXTS[1], "abstract": "Prices rose in the small northern towns."}
    with beam.Pipeline(runner="FnApiRunner") as pipeline:
        rows = pipeline | beam.Create([TEXTS[0], beam.Row(text=TEXTS[1], flags="mine")]).with_output_types(
            object
        )
        # Plain pickle can't take a lambda, and Beam's must.
        compressor = tersely.Compressor(tokenizer=lambda text: len(text.split()))
        found = (
            rows
            | Compress(compressor, rate=0.6)
            | beam.Map(lambda row: (row["compressed"], row.get("input_flags")))
        )
        pairs = pipeline | "Articles" >> beam.Create([article]) | MinePairs()
        mined = pairs | "Fields" >> beam.Map(lambda row: (row["doc_id"], row["compression"]))

        assert_that(found, equal_to([(expected[0], None), (expected[1], "mine")]))
        assert_that(mined, equal_to([(4, article["abstract"])]), label="Pairs")


def test_a_wrong_call_fails_before_the_pipeline_runs():
    with pytest.raises(tersely.UsageError, match="needs a tokenizer"):
        Compress(max_tokens=10)
    with pytest.raises(tersely.UsageError, match="needs a tokenizer"):
        spacy.blank("en").add_pipe("tersely", config={"max_tokens": 10})


def test_a_whole_table_is_not_taken_for_the_names_of_its_columns(compressor):
    with pytest.raises(tersely.UsageError, match="one column"):
        compressor.compress_column(pd.DataFrame({"text": TEXTS[:1]}))
    with pytest.raises(tersely.UsageError, match="input_columns"):
        Dataset.from_dict({"text": TEXTS[:1]}).map(compressor.compress_column, batched=True)
