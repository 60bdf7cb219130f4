"""Build the shipped model of `word-based`, `ilp` or `mcdonald`, with its card.

    python benchmarks/build_sentence_models.py DATA METHOD

DATA holds the folders google/ and clarke-lapata/.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from tersely.methods.model_folder import DESCRIPTION, SHIPPED, open_model
from tersely.pipelines.progress import Progress
from tersely.pipelines.result_folder import ResultFolder
from tersely.pipelines.train import train_model

# The files for the edit style, and the file for the headline style.
TUNING = (["clarke-lapata/written-dev.jsonl", "clarke-lapata/broadcast-dev.jsonl"], "google/dev.tsv")
RECIPES = {
    "word-based": TUNING,
    "ilp": TUNING,
    "mcdonald": (
        ["clarke-lapata/written-train.jsonl", "clarke-lapata/broadcast-train.jsonl"],
        "google/train-cased.tsv",
    ),
}
CREDIT = """
## Credit and terms

| Style | Data | Made by | Terms |
|---|---|---|---|
| `edit` | Written and broadcast news, compressed by people | Clarke and Lapata 2006, 2008 | none stated |
| `headline` | News sentences, compressed to match their headlines | Filippova and Altun 2013 | none stated |

It holds weights, and no text. All the data is English news. Built by
`python benchmarks/build_sentence_models.py DATA {method}`.
"""


def train(method: str, edit: list[Path], headline: list[Path], output: Path) -> None:
    """What `tersely train` does with its defaults."""
    train_model(
        list(map(str, edit)),
        ResultFolder(str(output), overwrite=False),
        method=method,
        headline=list(map(str, headline)),
        dev=[],
        options={},
        seed=0,
        spacy_model=None,
        tsv_quoting="auto",
        progress=Progress(),
    )


def build(data: Path, method: str) -> None:
    edit, headline = RECIPES[method]
    with tempfile.TemporaryDirectory() as scratch:
        trained, shipped = Path(scratch, "model"), SHIPPED / method
        train(method, [data / file for file in edit], [data / headline], trained)
        shipped.mkdir(exist_ok=True)
        for name in (*open_model(trained).files, DESCRIPTION):
            shutil.copyfile(trained / name, shipped / name)
        card = (trained / "README.md").read_text(encoding="utf-8")
        (shipped / "README.md").write_text(card + CREDIT.format(method=method), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("method", choices=RECIPES)
    arguments = parser.parse_args()
    build(arguments.data, arguments.method)
