"""What a run says at its end."""

import shlex
import sys
from typing import Any

import typer

from cip.cli.tables import print_rows
from cip.store.database import rows_of
from cip.store.layout import Manifest, Results
from cip.store.querying import reading

_COLUMNS = [
    "target",
    "method",
    "rows",
    "correct",
    "AR",
    "abstained",
    "CCS",
    "EID",
    "tokens",
    "seconds",
]
_NEXT = "SELECT record_id, method, correct, ar, response FROM latest_scores ORDER BY ALL"
_SUMMARIES = "FROM run_summaries WHERE run_id = ? ORDER BY target, method"
_NOTES = """
SELECT count(*) || ' input rows were rejected; `records` has the reasons.'
FROM record_rows WHERE run_id = $run AND status = 'rejected' HAVING count(*) > 0
UNION ALL
SELECT count(*) || ' responses are ' || status || coalesce(', such as: ' || min(error), '.')
FROM scores WHERE run_id = $run AND status NOT IN ('ok', 'abstained') GROUP BY status
UNION ALL
SELECT count(*) || ' searches are ' || status || coalesce(', such as: ' || min(error), '.')
FROM searches WHERE run_id = $run AND status IN ('failed', 'throttled') GROUP BY status
UNION ALL
SELECT format(
    'The extractor read {} sentences. Discarded: {} unanchored, {} doubtful and {} malformed '
    || 'edges; {} empty, {} cut-off and {} failed replies.',
    sum(sentences_read)::INT, sum(unanchored)::INT, sum(doubtful)::INT, sum(malformed)::INT,
    sum(empty)::INT, sum(cut_off)::INT, sum(failed)::INT
) FROM extractions WHERE run_id = $run HAVING count(*) > 0
"""


def conclude(results: Results, manifest: Manifest, folder: str) -> None:
    """Print the summary, and exit 1 if a check failed."""
    print_summary(results, manifest)
    failed = [check for check in manifest.checks if not check.passed]
    for check in failed:
        print(f"Check failed: {check.name} (observed {check.observed})", file=sys.stderr)
    print(f'\nTry next:\n  cip sql {shlex.quote(folder)} "{_NEXT}"')
    if failed:
        raise typer.Exit(1)


def print_summary(results: Results, manifest: Manifest) -> None:
    with reading(results) as connection:
        summaries = rows_of(connection, _SUMMARIES, [manifest.run_id])
        notes = connection.execute(_NOTES, {"run": manifest.run_id}).fetchall()
    priced = any(row["cost_usd"] is not None for row in summaries)
    print()
    print_rows(
        _COLUMNS + ["USD"] * priced, [_line(row) + [row["cost_usd"]] * priced for row in summaries]
    )
    print(
        "\nIn brackets: the rows in each mean. Tokens are the prompt's; seconds run from record "
        "to answer."
    )
    for (note,) in notes:
        print(note)
    passed = sum(check.passed for check in manifest.checks)
    print(f"{passed} of {len(manifest.checks)} checks passed. The report is {results.report}")


def _line(row: dict[str, Any]) -> list[Any]:
    def shown(name: str, style: str, count: str | None = None) -> str | None:
        if row[name] is None:
            return None
        return format(row[name], style) + (f" ({row[count]})" if count else "")

    return [
        row["target"],
        row["method"],
        row["responses"],
        shown("accuracy", ".0%", "accuracy_rows"),
        shown("ar", ".2f", "ar_rows"),
        shown("abstention_rate", ".0%"),
        shown("ccs", ".2f", "ccs_rows"),
        shown("eid", ".1f", "ar_rows"),
        shown("input_tokens", ".0f"),
        shown("seconds", ".1f"),
    ]
