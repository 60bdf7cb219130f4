"""Head rules for treebank trees, in the manner of Collins's.

They choose content words, as spaCy does: a main verb over its auxiliary, a clause over its "that", and
the first of several conjuncts. So a model trained on one kind of tree reads the other.
"""

from collections.abc import Sequence

from tersely.trees.tree import Tree

# Groups of label prefixes, best first. The first child in a group wins, or the last after a "<".
_RULES = {
    "ROOT": "S|VP NP",
    "S": "VP S ADJP NP",
    "SINV": "VP VB|MD S",
    "SQ": "VP SQ VB|MD",
    "SBAR": "S|FRAG",
    "SBARQ": "SQ S",
    "VP": "VP VB|MD|V ADJP NP",
    "PP": "IN|TO|VBG|VBN|RP PP P",
    "WHPP": "IN|TO",
    "NP": "<NN|PRP|EX NP|NX|NML <CD|QP|$ <JJ|ADJP <N|DT|VB",
    "WHNP": "<NN WHNP|NP <W",
    "NML": "<NN NML|NP <CD",
    "NX": "<NN NX",
    "ADJP": "<JJ|VBN|VBG ADJP <NN|CD|RB",
    "ADVP": "<RB ADVP IN|JJ",
    "QP": "<CD <NN|$",
}
_GROUPS = {
    label: [(group.startswith("<"), tuple(group.lstrip("<").split("|"))) for group in rule.split()]
    for label, rule in _RULES.items()
}


def find_head(label: str, children: Sequence[Tree]) -> int:
    labels = [child.label for child in children]
    end = labels.index("CC", 1) if "CC" in labels[1:] and label not in ("NP", "QP") else len(labels)
    for from_right, prefixes in _GROUPS.get(label, ()):
        if found := [at for at in range(end) if labels[at].startswith(prefixes) and labels[at] != "PRP$"]:
            return found[-1] if from_right else found[0]
    return next((at for at, name in enumerate(labels) if name[:1].isalpha()), 0)
