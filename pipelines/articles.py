"""Articles with their abstracts, from one table or from separate files joined by id."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import pyarrow as pa

from tersely.errors import InputError, UsageError
from tersely.mining.texts import as_texts
from tersely.pipelines.abstract_index import AbstractIndex, open_abstract_index
from tersely.pipelines.batches import BatchReader, part_schema
from tersely.pipelines.collection import Collection, Field, ReadOptions, open_collection
from tersely.pipelines.job import Feed
from tersely.pipelines.parts import Part, cut_parts, make_part
from tersely.pipelines.progress import Progress
from tersely.pipelines.source import survey
from tersely.records import find_field
from tersely.records.files import Format, find_format
from tersely.transforms import storage
from tersely.transforms.rows import FIELD_PREFIX

_TEXTS = pa.list_(pa.string())
_ABSTRACT = FIELD_PREFIX + "abstract"
_UNREADABLE_ROWS = 1_000


@dataclass(frozen=True, kw_only=True)
class ArticleFields:
    article_field: str = "article"
    abstract_field: str = "abstract"
    id_field: str | None = None
    tsv_quoting: str = "auto"
    encoding: str = "utf-8"


def feed_articles(
    paths: Sequence[str], abstract_paths: Sequence[str], names: ArticleFields, progress: Progress
) -> tuple[Feed, Counter[str]]:
    """The feed, and counts of the join, which are whole once the feed is cut."""
    article = Field("article", names.article_field, _TEXTS, partial(as_texts, "article"))
    abstract = Field("abstract", names.abstract_field, _TEXTS, partial(as_texts, "abstract"), required=False)
    reading = ReadOptions(
        id_field=names.id_field, columns=(), tsv_quoting=names.tsv_quoting, encoding=names.encoding
    )
    if not abstract_paths:
        try:
            both = open_collection(paths, [article, abstract], reading, progress)
        except UsageError as error:
            paths, abstract_paths = _tell_apart(paths, names, error)
        else:
            if names.article_field == names.abstract_field:
                raise UsageError(
                    f"Article and abstract are both the field {names.article_field!r}. Name two."
                )
            return _feed(partial(cut_parts, both, progress=progress), both), Counter()
    # A folder of articles may hold the file of abstracts too.
    taken = set(map(storage.resolve, abstract_paths))
    paths = [path for path in paths if storage.resolve(path) not in taken] or paths
    articles = open_collection(paths, [article], reading, progress)
    abstracts = open_collection(abstract_paths, [abstract], reading, progress)
    join = _Join(articles, abstracts, progress)
    return _feed(join.cut, articles, abstracts), join.counts


def _feed(cut: Callable[[bytes], Iterator[tuple[Part, bytes]]], *collections: Collection) -> Feed:
    inputs = [member.source.describe() for one in collections for member in one.members]
    return Feed(cut, collections[0].stored_id_type, inputs)


def _tell_apart(paths: Sequence[str], names: ArticleFields, error: UsageError) -> tuple[list[str], list[str]]:
    """The files of articles and those of abstracts, where each has just one of the two fields."""
    if any(find_format(path) is Format.TEXT for path in paths):
        raise UsageError(f"{error} If the abstracts are in files of their own, name them with --abstracts.")
    wanted = [names.article_field, names.abstract_field]
    sides: dict[tuple[bool, ...], list[str]] = {}
    for path in paths:
        if columns := survey(path, wanted, names.tsv_quoting, names.encoding).columns:
            sides.setdefault(tuple(bool(find_field(name, columns)) for name in wanted), []).append(path)
    if sides.keys() != {(True, False), (False, True)}:
        raise error
    return sides[True, False], sides[False, True]


class _Join:
    """The driver indexes the abstracts, and the articles stream past."""

    def __init__(self, articles: Collection, abstracts: Collection, progress: Progress) -> None:
        self.counts = Counter(abstracts_without_article=0)
        self._articles, self._abstracts, self._progress = articles, abstracts, progress
        self._text_files = set()
        for member in (*articles.members, *abstracts.members):
            if member.source.format is Format.TEXT:
                self._text_files.add(member.source.name)
            elif member.id_field is None and member.source.columns:
                raise UsageError(
                    f"{member.source.name} has no field 'id' to join articles and abstracts by. "
                    "Name one with id_field."
                )

    def cut(self, job_key: bytes) -> Iterator[tuple[Part, bytes]]:
        with open_abstract_index() as abstracts:
            schema = part_schema(self._articles).append(pa.field(_ABSTRACT, _TEXTS))
            unreadable = self._index_abstracts(abstracts)
            while rows := list(islice(unreadable, _UNREADABLE_ROWS)):
                yield make_part(pa.Table.from_pylist(rows, schema), job_key, 0)
            example = None
            for part, content in cut_parts(self._articles, job_key, self._progress):
                table = pa.ipc.open_stream(content).read_all()
                keys = [self._key(row) for row in table.select(["id", "file"]).to_pylist()]
                example = example or keys[0]
                column = pa.array(map(abstracts.join, keys), _TEXTS)
                yield make_part(table.append_column(_ABSTRACT, column), job_key, part.weight)
            if example and (other := abstracts.first_key()) and not abstracts.count_keys(joined=True):
                raise InputError(
                    f"No article has the id of any abstract. An article's is {example!r}, and an "
                    f"abstract's is {other!r}. Name the field that they share with id_field."
                )
            self.counts["abstracts_without_article"] = abstracts.count_keys(joined=False)

    def _index_abstracts(self, abstracts: AbstractIndex) -> Iterator[dict[str, Any]]:
        """Rows with one id are one abstract. Yields the unreadable, with an id that fits the id column."""
        schema = part_schema(self._abstracts)
        for member in self._abstracts.members:
            for batch in BatchReader(self._abstracts, member, schema):
                for row in batch.to_pylist():
                    if row["reason"] is None:
                        if (key := self._key(row)) is not None:
                            abstracts.add(key, row[_ABSTRACT])
                            continue
                        row |= {"reason": "It has no id to join by.", "content": "\n".join(row[_ABSTRACT])}
                    yield row | {"id": _cast(row["id"], self._articles.stored_id_type)}

    def _key(self, row: dict[str, Any]) -> str | None:
        """Ids are compared as text, since CSV has no numbers. A text file's is its name, less the suffix."""
        if row["file"] in self._text_files:
            return storage.base_name(row["file"]).removesuffix(".gz").rpartition(".")[0]
        text = "" if row["id"] is None else str(row["id"]).strip()
        return re.sub(r"^(\d+)\.0$", r"\1", text) or None  # pandas writes 7.0 in a column with a gap


def _cast(value: Any, type: pa.DataType) -> Any:
    try:
        return pa.scalar(value).cast(type).as_py()
    except (pa.ArrowException, OverflowError):
        return None
