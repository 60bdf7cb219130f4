"""Abstracts by id, kept on disk, so that joining them to articles takes the same memory at any size."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from tersely.errors import TerselyError


class AbstractIndex:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.execute("CREATE TABLE abstracts (key TEXT, texts TEXT, is_joined INTEGER DEFAULT 0)")
        database.execute("CREATE INDEX by_key ON abstracts (key)")

    def add(self, key: str, texts: list[str]) -> None:
        self._database.execute("INSERT INTO abstracts (key, texts) VALUES (?, ?)", (key, json.dumps(texts)))

    def join(self, key: str | None) -> list[str]:
        """All that was added under the key, in order."""
        self._database.execute("UPDATE abstracts SET is_joined = 1 WHERE key = ?", (key,))
        rows = self._database.execute("SELECT texts FROM abstracts WHERE key = ? ORDER BY rowid", (key,))
        return [text for (texts,) in rows for text in json.loads(texts)]

    def count_keys(self, *, joined: bool) -> int:
        query = "SELECT count(DISTINCT key) FROM abstracts WHERE is_joined = ?"
        return self._database.execute(query, (joined,)).fetchone()[0]

    def first_key(self) -> str | None:
        row = self._database.execute("SELECT key FROM abstracts ORDER BY rowid LIMIT 1").fetchone()
        return row and row[0]


@contextmanager
def open_abstract_index() -> Iterator[AbstractIndex]:
    try:
        # With no name, SQLite makes a temporary file, which goes even if the process is killed.
        with closing(sqlite3.connect("")) as database:
            yield AbstractIndex(database)
    except sqlite3.OperationalError as error:
        raise TerselyError(
            f"Can't keep the abstracts in a temporary file: {error}. Set TMPDIR to a folder with room."
        ) from error
