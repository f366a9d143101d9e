"""Finds superscripts and subscripts, which a PDF shows only by their size and place."""

from bisect import bisect_left, bisect_right

from cip.corpus.formats.markup.inline import Run, join_runs
from cip.corpus.formats.pdf.model import Span

_LONGEST = 12  # characters


def level_marks(spans: list[Span]) -> None:
    """Moves each mark onto the baseline of its text. The spans come in order down the page."""
    ys = [span.y for span in spans]
    for mark in spans:
        if len(mark.text) > _LONGEST:
            continue
        y, size = mark.y, mark.size
        below = spans[bisect_left(ys, y + 0.15 * size) : bisect_right(ys, y + 1.6 * size)]
        above = spans[bisect_left(ys, y - 0.6 * size) : bisect_right(ys, y - 0.1 * size)]
        hosts = [host for host in below + above if _carries(host, mark)]
        if not hosts:
            continue
        hosts.sort(key=lambda host: -host.overlap(mark))
        before = next((host for host in hosts if host.left < mark.left), None)
        after = next((host for host in hosts if host.left >= mark.left), None)
        host = before or hosts[0]
        run = Run(mark.text.replace("TM", "™").replace("SM", "℠"), "super" if host.y > y else "sub")
        mark.text = _spelled(before.text if before else "", run, after.text if after else "")
        mark.y, mark.size, mark.bold, mark.italic = host.y, host.size, host.bold, host.italic


def _carries(host: Span, mark: Span) -> bool:
    rise, gap = (host.y - mark.y) / host.size, (mark.left - host.right) / host.size
    if mark.size >= 0.9 * host.size:
        return 0.25 < rise < 0.7 and abs(gap) < 0.15
    return host.overlap(mark) > -1.2 * host.size and abs(rise) < (0.95 if 0 < gap < 1 else 0.7)


def _spelled(before: str, mark: Run, after: str) -> str:
    """Returns a mark as the other readers write it, with any space that must come before it."""
    before, after = before.strip(), after.strip()
    joined = join_runs([Run(before), mark, Run(after)])
    return joined.removeprefix(before).removesuffix(after).rstrip() or mark.text
