"""What the judge is shown of the sources, and where in that a quote lies."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, groupby, zip_longest

from cip.records import Record
from cip.score.source_sentence import SourceSentence
from cip.score.sources import Evidence, Sources
from cip.text.spans import Span

_NEIGHBOURS = 2
_MOST_ALIKE = 12
_SHORTEST_QUOTE = 8  # bytes, unless it is a figure or a whole sentence
_STOPS = ".,;:。"
_ELLIPSIS = re.compile(r"\[?(?:\.{3,}|…)\]?")
# Models drop these when they copy. Signs and decimal points are not among them.
_UNSAID = re.compile(r"[\s|*_#`\"'“”„‘’«»]")
_DASH = re.compile(r"[‐‑‒–—−]")
_FIGURE_GOES_ON = re.compile(r"[.,]?\d")


class _Quotable:
    """A text in which quotes are found whatever their case, spacing and markup."""

    def __init__(self, text: str) -> None:
        kept = [(at, letter) for at, one in enumerate(text) for letter in _plain(one)]
        self._text, self._offsets = text, [at for at, _ in kept]
        self._plain = "".join(letter for _, letter in kept)

    def find(self, quote: str) -> Span | None:
        """Return where the quote's longest piece lies, or None if any piece is not here."""
        pieces = [p for part in _ELLIPSIS.split(quote) if (p := _plain(part).rstrip(_STOPS))]
        spans = [span for piece in pieces if (span := next(self._spans(piece), None))]
        return max(spans, key=lambda span: span.length) if 0 < len(spans) == len(pieces) else None

    def _spans(self, piece: str) -> Iterator[Span]:
        """A match that starts or ends inside a figure quotes another figure, so it is none."""
        for match in re.finditer(re.escape(piece), self._plain):
            start, end = self._offsets[match.start()], self._offsets[match.end() - 1] + 1
            before = self._text[max(start - 2, 0) : start][::-1]
            cuts_start = piece[0].isdigit() and _FIGURE_GOES_ON.match(before)
            cuts_end = piece[-1].isdigit() and _FIGURE_GOES_ON.match(self._text, end)
            if not cuts_start and not cuts_end:
                yield Span(start, end)


class Passages:
    """Some sentences of the sources, in their own order."""

    def __init__(self, sentences: Iterable[SourceSentence], record: Record) -> None:
        self._sentences = sorted(set(sentences), key=lambda sentence: sentence.order)
        self._record = record
        self._texts = [" ".join(sentence.text.split()) for sentence in self._sentences]
        self._starts = [0, *accumulate(len(text) + 1 for text in self._texts)]
        self._whole = "\n".join(self._texts)
        self._quotable = _Quotable(self._whole)

    def shown(self) -> list[dict[str, str]]:
        """Return each run of neighbouring sentences, with the name of its document."""

        def run(at: int) -> tuple[int, str | None]:
            sentence = self._sentences[at]
            origin = self._record.origin_of(sentence.span.start, sentence.url)
            return sentence.order - at, sentence.url or origin.document

        return [
            ({"document": name} if name else {}) | {"text": "\n".join(self._texts[n] for n in ats)}
            for (_, name), ats in groupby(range(len(self._sentences)), run)
        ]

    def source_of(self, quote: str) -> SourceSentence | None:
        """Return the sentence in the middle of the quote, if it is here and long enough."""
        if (span := self._quotable.find(quote)) is None:
            return None
        at, words = (
            bisect_right(self._starts, (span.start + span.end) // 2) - 1,
            span.of(self._whole),
        )
        is_enough = len(words.encode()) >= _SHORTEST_QUOTE or re.search(r"\d", words)
        is_whole = _plain(words) == _plain(self._texts[at]).rstrip(_STOPS)
        return self._sentences[at] if is_enough or is_whole else None


def contains(text: str, quote: str) -> bool:
    return _Quotable(text).find(quote) is not None


def fits(sources: Sources, most_chars: int) -> bool:
    return sum(len(sentence.text) for sentence in sources.sentences) <= most_chars


def by_evidence(
    sources: Sources, found: Sequence[Evidence], most_chars: int
) -> list[SourceSentence]:
    """Return what the local scorer found for each claim, and then what lies around that."""
    return _filled(sources, [[*one.nearby, *one.numbered] for one in found], most_chars)


def by_letters(sources: Sources, claims: Sequence[str], most_chars: int) -> list[SourceSentence]:
    """Return the sentences with most of each claim's letter runs, which serves any script."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True)
    known = letters.fit_transform(sentence.text for sentence in sources.sentences)
    likeness = (letters.transform(claims) @ known.T).toarray()
    rankings = [
        [sources.sentences[at] for at in (-row).argsort(kind="stable")[:_MOST_ALIKE]]
        for row in likeness
    ]
    return _filled(sources, rankings, most_chars)


def _filled(
    sources: Sources, rankings: Sequence[Sequence[SourceSentence]], most_chars: int
) -> list[SourceSentence]:
    """The claims take turns, so that each gets its best sentences before any gets its worst."""
    ranked = [sentence for turn in zip_longest(*rankings) for sentence in turn if sentence]
    around = (
        neighbour
        for sentence in ranked
        for neighbour in sources.rows_beside(sentence)
        or sources.sentences[
            max(sentence.order - _NEIGHBOURS, 0) : sentence.order + _NEIGHBOURS + 1
        ]
    )
    chosen: set[SourceSentence] = set()
    for sentence in chain(ranked, around):
        new = {sentence, *sentence.scope} - chosen
        if (size := sum(len(one.text) for one in new)) <= most_chars:
            chosen |= new
            most_chars -= size
    return list(chosen)


def _plain(text: str) -> str:
    return _UNSAID.sub("", _DASH.sub("-", unicodedata.normalize("NFKD", text).casefold()))
