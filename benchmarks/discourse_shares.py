"""The share of sentences under each discourse constraint, as `discourse-ilp` records it. It takes seconds.

python benchmarks/discourse_shares.py ../shared/data/clarke-lapata/written-test.jsonl
"""

import argparse
from collections import defaultdict
from pathlib import Path

from tersely import Compressor
from tersely.records import Record, read_records

# Clarke and Lapata (2007), section 4.4.
PAPER = {"centre": 0.686, "chain": 0.137, "pronoun": 0.085, "none": 0.092}


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("pairs", type=Path, help="tokenized sentences in reading order, with `doc_id`")
    documents = defaultdict(list)
    for record in read_records(arguments.parse_args().pairs):
        if isinstance(record, Record):
            documents[record.fields["doc_id"]].append(record.fields["text"])
    results = Compressor(method="discourse-ilp", pretokenized=True).pipe(map("\n".join, documents.values()))
    applied = [
        next((flag for flag in sentence.flags if flag in PAPER), "none")
        for result in results
        for sentence in result.sentences
    ]
    print(f"{len(applied):,} sentences\n\n| Constraint | Tersely | The paper |\n|---|---:|---:|")
    for name, share in PAPER.items():
        print(f"| {name} | {applied.count(name) / len(applied):.1%} | {share:.1%} |")


if __name__ == "__main__":
    main()
