"""Write a program as an LP file."""

import hashlib
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tersely.errors import TerselyError
from tersely.syntax.sentence import Sentence

_MOST_CHARACTERS = 100  # of a word in a comment: some solvers refuse long lines


def write_lp(folder: Path, sentence: Sentence, length: str, problem: Any) -> None:
    """It is named by its content, since one sentence has another program in another document."""
    legend = "".join(
        f"\\ y_{at}: {ascii(word)[:_MOST_CHARACTERS]}\n" for at, word in enumerate(sentence.words, 1)
    )
    try:
        # Two workers may write the same program, so it appears whole or not at all.
        with TemporaryDirectory(prefix=".", dir=folder) as scratch:
            draft = Path(scratch) / "draft"
            problem.writeLP(str(draft))
            draft.write_bytes(content := legend.encode() + draft.read_bytes())
            draft.replace(folder / f"{hashlib.sha256(content).hexdigest()[:16]}-{length}.lp")
    except OSError as error:
        raise TerselyError(f"Can't write to the lp_folder {folder}: {error.strerror}.") from error
