"""Bury an item's passages among distractors that cannot give its answer away."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from cip.evaluate.benchmark.items import Item
from cip.score.density import count_tokens

POSITIONS = ("start", "middle", "end", "spread")
_DRAWS = 600  # from one pool; far more than a context holds
_VERDICTS = ("yes", "no", "maybe")


class Padder:
    def __init__(self, items: Sequence[Item]) -> None:
        self._tokens = cache(lambda text: count_tokens(f"{text}\n\n"))
        self._pools: dict[str, list[tuple[str, str]]] = defaultdict(list)
        topics = {
            text: (item, item.topic) for item in items for text in item.passages + item.distractors
        }
        for text, (item, topic) in topics.items():
            for pool in (item.dataset, item.domain, "all"):
                self._pools[pool].append((text, topic))

    def pad(self, item: Item, tokens: int, position: str, rng: random.Random) -> str:
        """As near to `tokens` as whole passages allow, unless the item alone is longer."""
        room = tokens - sum(map(self._tokens, item.passages))
        noise = []
        for text in self._distractors(item, rng):
            if room < tokens / 100:
                break
            if self._tokens(text) <= room:
                noise.append(text)
                room -= self._tokens(text)
        rng.shuffle(noise)
        if position == "spread":
            for passage in item.passages:
                noise.insert(rng.randint(0, len(noise)), passage)
            return "\n\n".join(noise)
        at = {"start": 0, "middle": len(noise) // 2, "end": len(noise)}[position]
        return "\n\n".join([*noise[:at], *item.passages, *noise[at:]])

    def _distractors(self, item: Item, rng: random.Random) -> Iterator[str]:
        """The most alike first: the publisher's, then the set's, the domain's, and any."""
        seen = set(item.passages) | set(item.distractors)
        yield from (text for text in dict.fromkeys(item.distractors) if text not in item.passages)
        answers = [answer.lower() for answer in item.answers if answer.lower() not in _VERDICTS]
        for name in (item.dataset, item.domain, "all"):
            pool = self._pools[name]
            for text, topic in rng.sample(pool, min(_DRAWS, len(pool))):
                tells = any(answer in text.lower() for answer in answers)
                if text not in seen and not tells and not (topic and topic == item.topic):
                    seen.add(text)
                    yield text
