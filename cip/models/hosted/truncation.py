"""Notice a server that cut a prompt to fit its window and said nothing."""

from collections.abc import Sequence

from cip.models.interface import Message
from cip.models.tokens import fewest_tokens

_SLACK = 128  # Templates differ by fewer tokens than this, and no window is so small.
_WINDOWS = [2**power for power in range(9, 21)]


def was_truncated(
    messages: Sequence[Message], reported: int | None, estimate: int, *, exact: bool = False
) -> bool:
    """A false alarm discards a paid answer, so an estimate alone is never enough."""
    if reported is None or estimate - reported < _SLACK:
        return False
    if exact:
        return reported < 0.9 * estimate
    fills_a_window = any(abs(reported - window) <= 4 for window in _WINDOWS)
    return reported < (0.85 * estimate if fills_a_window else 0.9 * fewest_tokens(messages))
