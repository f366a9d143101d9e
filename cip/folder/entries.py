"""The entries of the tantivy index: one for each file, and one for each of its sections.

Tantivy's own BM25 counts deleted entries until their segment is merged, so its scores depend on
how an index was built up. Queries here give each term a whole-number score instead, and count
live entries only.
"""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from tantivy import DocAddress, Document, Occur, Query, Schema, SchemaBuilder, Searcher

from cip.corpus.file_text import FileText
from cip.folder.key_tables import MOST_TABLES, key_tables
from cip.folder.labels import Level, file_labels
from cip.folder.sections import split_sections, table_heads
from cip.text.spans import Span
from cip.text.words import names, terms

_HEADING = re.compile(r"^#+ .{1,200}", re.M)
_NUMBER = re.compile(r"(?<=[A-Za-z#-])\d{2,}")
_TOP_CHARS = 150


def _schema() -> Schema:
    builder = SchemaBuilder()
    builder.add_integer_field("file", indexed=True, fast=True)
    builder.add_integer_field("start", fast=True)
    builder.add_bytes_field("data", stored=True)
    for field in ("kind", "labels", "words"):
        builder.add_text_field(field, tokenizer_name="whitespace", index_option="basic")
    return builder.build()


SCHEMA = _schema()


@dataclass(frozen=True)
class Section:
    file: int
    name: str
    span: Span
    table_head: Span | None
    whole: bool  # whether it is all of its file
    words: list[str]
    heading_words: list[str]
    names: list[str]  # the words of names and codes, kept only where it is all of its file


def file_id(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode(errors="surrogatepass")).digest()[:7])


def entries(name: str, version: str, file: FileText) -> Iterator[Document]:
    def entry(start: int, data: list[Any], **fields: str) -> Document:
        values = {"file": file_id(name), "start": start, "data": json.dumps(data).encode()}
        return Document.from_dict(values | fields, SCHEMA)

    spans = split_sections(file)
    texts = [span.of(file.text) for span in spans]
    kinds = {index: f"section key{rank}" for rank, index in enumerate(key_tables(texts))}
    for index, head in enumerate(table_heads(file.text, spans)):
        span, text = spans[index], texts[index]
        words = terms(text)
        headings = terms(" ".join([text[:_TOP_CHARS], *_HEADING.findall(text, _TOP_CHARS)]))
        whole = len(spans) == 1
        named = terms(" ".join(names(text) + _NUMBER.findall(text))) if whole else []
        data = [name, span, head, whole, *map(" ".join, (words, headings, named))]
        yield entry(span.start, data, kind=kinds.get(index, "section"), words=" ".join(words))
    labels = " ".join(f"{level}{term}" for term, level in file_labels(name, file.text).items())
    yield entry(0, [name, version], kind="file", labels=labels)


class Entries:
    """Reads one committed state of the index. `files` limits a query to those files."""

    def __init__(self, searcher: Searcher) -> None:
        self._searcher = searcher
        self.file_count = self._count(_term("kind", "file"))

    def versions(self) -> dict[str, str]:
        hits = self._hits(_term("kind", "file"), self.file_count)
        return dict(self._data(address) for _, address in hits)

    def labelled(self, term: str) -> dict[int, Level]:
        """The files that have this label."""
        levels = [Query.const_score_query(_term("labels", f"{n}{term}"), n) for n in Level if n]
        hits = self._hits(_any(levels), self.file_count)
        return {
            file: Level(round(score))
            for file, (score, _) in zip(self._values("file", hits), hits, strict=True)
        }

    def uses(self, term: str, most: int) -> Counter[int]:
        """How many sections of each file have a term that at most `most` sections have."""
        return Counter(self._values("file", self._hits(_term("words", term), most)))

    def sections_with(self, words: list[str], files: Collection[int] | None = None) -> int:
        """How many sections have all of the words."""
        queries = [_term("words", word) for word in words] or [_term("kind", "section")]
        return self._count(_within(Query.boolean_query([(Occur.Must, q) for q in queries]), files))

    def best_sections(
        self, weights: Mapping[str, float], files: Collection[int] | None, most: int
    ) -> list[Section]:
        """The sections whose terms weigh most. Within `files`, those with none come last."""
        queries = [
            Query.const_score_query(_term("words", term), round(100 * weight) + 1)
            for term, weight in weights.items()
        ]
        if files is not None or not queries:
            queries.append(Query.const_score_query(_term("kind", "section"), 1))
        query, limit = _within(_any(queries), files), 2 * most
        hits = self._hits(query, limit)
        # Tantivy breaks ties by order of insertion, so all that tie for the last place are read.
        while len(hits) == limit and hits[-1][0] == hits[most - 1][0]:
            limit *= 8
            hits = self._hits(query, limit)
        scores = [-score for score, _ in hits]
        keys = list(
            zip(scores, self._values("start", hits), self._values("file", hits), strict=True)
        )
        order = sorted(range(len(hits)), key=keys.__getitem__)[:most]
        return [self._section(keys[index][2], hits[index][1]) for index in order]

    def key_tables(self, file: int) -> list[Section]:
        ranks = [_within(_term("kind", f"key{rank}"), [file]) for rank in range(MOST_TABLES)]
        return [self._section(file, hit[1]) for query in ranks for hit in self._hits(query, 1)]

    def _section(self, file: int, address: DocAddress) -> Section:
        name, span, head, whole, *words = self._data(address)
        table_head = Span(*head) if head else None
        return Section(file, name, Span(*span), table_head, whole, *map(str.split, words))

    def _data(self, address: DocAddress) -> Any:
        return json.loads(self._searcher.doc(address)["data"][0])

    def _hits(self, query: Query, limit: int) -> list[tuple[float, DocAddress]]:
        return self._searcher.search(query, max(limit, 1), count=False).hits

    def _values(self, field: str, hits: list[tuple[float, DocAddress]]) -> list[Any]:
        return self._searcher.fast_field_values(field, [address for _, address in hits])

    def _count(self, query: Query) -> int:
        result: Any = self._searcher.search(Query.const_score_query(query, 1), 1)
        return int(result.count)


def _term(field: str, term: str) -> Query:
    return Query.term_query(SCHEMA, field, term, index_option="basic")


def _any(queries: list[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def _within(query: Query, files: Collection[int] | None) -> Query:
    if files is None:
        return query
    scope = Query.const_score_query(Query.term_set_query(SCHEMA, "file", list(files)), 0)
    return Query.boolean_query([(Occur.Must, query), (Occur.Must, scope)])
