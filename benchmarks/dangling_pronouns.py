"""Count the pronouns that compression leaves with nothing to refer to, by GUM's gold coreference.

    python benchmarks/dangling_pronouns.py ../shared/data/gum [--split dev] [--method NAME] [--rate 0.5]

A kept pronoun dangles if the source named its entity earlier, by anything but a pronoun, and the head of no
such mention is kept. It takes about a minute.
"""

import argparse
from bisect import bisect
from collections import Counter
from pathlib import Path

from gum_coreference import GoldDocument, Token, read_split

from tersely import Compressor
from tersely.discourse.mentions import PRONOUNS, Form
from tersely.result import Span


def count(document: GoldDocument, spans: list[Span]) -> Counter[str]:
    edges = [edge for span in spans for edge in span]

    def stays(token: Token) -> bool:
        return bisect(edges, token.start) % 2 == 1

    counts = Counter[str]()
    named: dict[int, bool] = {}  # by entity, whether a mention so far is kept
    for entity, head, _, names in document.mentions:
        if not head.tag.startswith("PRP"):
            named[entity] = named.get(entity, False) or any(map(stays, names))
        elif entity in named and stays(head):
            is_third = PRONOUNS.get(head.word.lower(), Form.YOU) <= Form.THEY
            for kind in ("all", "third")[: 1 + is_third]:
                counts[f"{kind} kept"] += 1
                counts[f"{kind} dangling"] += not named[entity]
    return counts


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("gum", type=Path)
    arguments.add_argument("--split", default="test")
    arguments.add_argument("--method", default="neural")
    arguments.add_argument("--rate", type=float, default=0.5)
    options = arguments.parse_args()
    documents = list(read_split(options.gum, options.split))
    print(f"| Discourse | Words kept | Dangling, of the kept pronouns | In the third person |\n{'|---' * 4}|")
    for discourse in (False, True):
        compressor = Compressor(method=options.method, discourse=discourse)
        results = list(compressor.pipe([document.text for document in documents], rate=options.rate))
        total = sum(map(count, documents, (result.spans for result in results)), Counter[str]())
        cells = [f"{total[f'{kind} dangling']} of {total[f'{kind} kept']:,}" for kind in ("all", "third")]
        words = sum(result.kept_words for result in results)
        print(f"| {'on' if discourse else 'off'} | {words:,} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
