"""Follow names from one short note to the next, since an answer may be spread over several."""

from collections.abc import Callable
from itertools import islice

from cip.folder.entries import Entries, Section
from cip.folder.ranking import Ranked, rarity

_HOPS = 3
_FOLLOWED = 4  # notes at each hop
_LINKED = 5  # notes for each that is followed
_MOST_HOLDERS = 25  # a name that more notes have links none of them
_LIKE_QUESTION = 15
_LEAST_SHARE = 0.3
_ALIKE = 0.4


def linked_notes(
    entries: Entries,
    words: list[str],
    chosen: list[Section],
    ranked: Ranked,
    allowed: Callable[[Section], bool],
) -> list[Section]:
    """Further notes, which are files of one section, after the `chosen` ones."""
    seen = {section.file for section in chosen}
    found: list[Section] = []

    def add(sections: list[Section], most: int) -> list[Section]:
        new = list(
            islice((s for s in sections if s.whole and s.file not in seen and allowed(s)), most)
        )
        seen.update(section.file for section in new)
        found.extend(new)
        return new

    least = _LEAST_SHARE * ranked[0][0]
    similar = add([section for score, section in ranked if score >= least], _LIKE_QUESTION)
    followed = chosen + similar
    for _ in range(_HOPS):
        rows = [add(_linked(entries, words, note), _LINKED) for note in followed[:_FOLLOWED]]
        followed = [row[at] for at in range(_LINKED) for row in rows if at < len(row)]
    return found


def _linked(entries: Entries, words: list[str], note: Section) -> list[Section]:
    """The sections that share rare names with the note, and have the words that it lacks."""
    total = entries.sections_with([])
    most = min(_MOST_HOLDERS, max(total // 4, 2))
    holders = {name: entries.sections_with([name]) for name in note.names}
    links = {name: rarity(count, total) for name, count in holders.items() if 1 < count <= most}
    if not links:
        return []
    lacking = {w: rarity(entries.sections_with([w]), total) for w in words if w not in note.words}

    def score(section: Section) -> float:
        shared = sorted(weight for name, weight in links.items() if name in section.words)
        titled = any(name in section.heading_words[:5] for name in links)
        rest = sum(weight for word, weight in lacking.items() if word in section.words)
        return sum(shared[-2:]) * (1.5 if titled else 1) + rest

    return sorted(entries.best_sections(links, None, 100), key=score, reverse=True)


def is_counterpart(note: Section, named: Section, subject: set[str], topic: set[str]) -> bool:
    """Whether the note says of another party or period what the named one says of its own."""
    words, own = set(note.words), set(named.words)
    if len(words & own) > _ALIKE * len(words | own):
        return True
    return not subject & words and len(topic & own & words) >= len(topic) / 2 > 0
