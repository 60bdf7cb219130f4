"""Regenerate docs/results.md. Every method in `tersely.methods.NAMES` joins its tables.

    python benchmarks/results.py DATA

DATA holds the folders google/, clarke-lapata/ and xquad/. This scores the test sets: choose models and
settings on the dev sets, not here.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from tersely.evaluation.formats import Display, figure, to_markdown
from tersely.methods import BASELINES, NAMES

DOCS = Path(__file__).parents[1] / "docs"
TEMPLATE = Path(__file__).with_name("results_template.md")

OURS = [name for name in NAMES if name not in BASELINES]
METHODS = " ".join(f"--method {name}" for name in (*BASELINES, *OURS))
WITHOUT_BASELINES = " ".join(f"--method {name}" for name in OURS)
RELEASED = " ".join(
    f"--system {name}=google/published/{name}.comp"
    for name in ("tagger_0", "lstm_0", "slahan_w_syn_0", "slahan_w_syn_1", "slahan_w_syn_2")
)
PUBLISHED = "evaluate google/published/input.txt --reference google/published/gold.txt --pretokenized"
PUBLISHED += " --style headline --metric token_f1_unclipped,token_f1,token_f1_micro"
MATCHED = f"--match-length --metric token_f1,relation_f1,ssa {METHODS}"

RUNS = {
    "published": f"{PUBLISHED},rate_chars {WITHOUT_BASELINES} {RELEASED}",
    "unguarded": f"{PUBLISHED} --no-guards {WITHOUT_BASELINES}",
    "google": f"evaluate google/test.tsv --style headline --metric token_f1,relation_f1,ssa {METHODS}",
    "google_matched": f"evaluate google/test.tsv --style headline {MATCHED}",
    "written": f"evaluate clarke-lapata/written-test.jsonl --pretokenized {MATCHED} --sweep 0.4,0.6,0.8",
    "broadcast": f"evaluate clarke-lapata/broadcast-test.jsonl --pretokenized {MATCHED}",
    "annotators": "evaluate clarke-lapata/broadcast-*.jsonl --pretokenized --metric tokens",
    "questions": f"questions xquad/en.jsonl --rate 0.6 {METHODS}",
}
PLOTS = {"written": "sweep.png", "annotators": "dropped_spans.png"}


def run(name: str, data: Path, output: Path) -> None:
    print(f"tersely {RUNS[name]}", file=sys.stderr)
    command = [sys.executable, "-m", "tersely", *RUNS[name].split(), "-o", str(output)]
    if subprocess.run(command, cwd=data, stdout=subprocess.DEVNULL).returncode:
        sys.exit(f"The run {name!r} failed. docs/results.md is as it was.")


def show_command(name: str) -> str:
    first, *options = f"tersely {RUNS[name]} -o DIR".split(" -")
    lines = [first]
    for option in options:
        if len(lines[-1] + option) > 100:
            lines.append(" ")
        lines[-1] += f" -{option}"
    return "```\n" + " \\\n".join(lines) + "\n```"


def section(name: str, output: Path) -> str:
    """The run's own Markdown, with its command, tests and signatures folded away."""

    def blocks(table: str) -> list[str]:
        return (output / f"{table}.md").read_text(encoding="utf-8").strip().split("\n\n")

    folded = [show_command(name)]
    if name == "annotators":
        shown = blocks("corpus") + blocks("agreement")
    else:
        shown = [block for block in blocks("scores") if not block.startswith("Signature")]
        folded += blocks("comparisons")[:2] if (output / "comparisons.md").exists() else []
        folded += blocks("systems") + blocks("scores")[len(shown) :]
    return "\n\n".join([*shown, "<details><summary>Command and details</summary>", *folded, "</details>"])


def mean_of_slahan(output: Path) -> str:
    scores = pd.read_parquet(output / "scores.parquet")
    means = scores[scores.system.str.startswith("slahan")].groupby("metric", sort=False).value.mean()
    row = ["mean of three", *(figure(value, 4) for value in means)]
    return to_markdown([Display("", ["SLAHAN", *means.index], [row])]).strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    for folder in ("google", "clarke-lapata", "xquad"):
        if not (data / folder).is_dir():
            parser.error(f"There is no {data / folder}. Name the folder that holds it: make results DATA=DIR")

    with tempfile.TemporaryDirectory() as scratch:
        outputs = {name: Path(scratch, name) for name in RUNS}
        for name, output in outputs.items():
            run(name, data, output)
        sections = {name: section(name, output) for name, output in outputs.items()}
        page = TEMPLATE.read_text(encoding="utf-8").format(
            **sections, slahan=mean_of_slahan(outputs["published"])
        )
        (DOCS / "images").mkdir(exist_ok=True)
        for name, plot in PLOTS.items():
            shutil.copyfile(outputs[name] / plot, DOCS / "images" / plot)
    (DOCS / "results.md").write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
