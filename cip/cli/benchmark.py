"""`cip benchmark`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from cip.cli.tables import print_rows
from cip.errors import CipError

app = typer.Typer(help="Build a benchmark from published question sets.", no_args_is_help=True)


@app.command()
def build(
    sources: Annotated[
        list[Path], typer.Argument(metavar="SOURCE...", help="Published files, or their folders.")
    ],
    output: Annotated[str, typer.Option(metavar="FILE", help="A .parquet file, local or s3://.")],
    size: Annotated[int, typer.Option(min=1, help="How many records.")] = 800,
    lengths: Annotated[
        str, typer.Option(metavar="MIX", help="Ranges of tokens, with their shares.")
    ] = "4-8k=40,8-12k=35,12-16k=25",
    positions: Annotated[
        str, typer.Option(metavar="MIX", help="Where the evidence lies.")
    ] = "start,middle,end,spread",
    datasets: Annotated[
        str | None, typer.Option(metavar="MIX", help="Equal parts of those given, if left out.")
    ] = None,
    domains: Annotated[
        str | None, typer.Option(metavar="MIX", help="Of medical, legal, financial and general.")
    ] = None,
    seed: int = 42,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 if the mix is missed.")] = False,
) -> None:
    """Pad questions with distractors, to a mix of lengths, domains and evidence positions.

    Reads HaluEval, CLadder, CausalBench, HotpotQA, MuSiQue, PubMedQA and TAT-QA.

    Example: cip benchmark build downloads/ --size 200 --lengths 4-8k --output bench.parquet
    """
    import pyarrow as pa

    from cip.evaluate.benchmark import build as builder
    from cip.evaluate.benchmark.items import DOMAINS
    from cip.evaluate.benchmark.mix import parse_shares
    from cip.evaluate.benchmark.padding import POSITIONS
    from cip.evaluate.benchmark.published import DATASETS
    from cip.evaluate.benchmark.sources import read_items
    from cip.store.layout import path_at
    from cip.store.parts import write_table

    if not output.lower().endswith(".parquet"):
        raise CipError(f"The benchmark is Parquet, so name it {output}.parquet.")
    mix = builder.Mix(
        size,
        parse_shares(lengths, "--lengths"),
        parse_shares(positions, "--positions", POSITIONS),
        parse_shares(datasets, "--datasets", DATASETS) if datasets else None,
        parse_shares(domains, "--domains", DOMAINS) if domains else None,
    )
    file = path_at(output)
    rows = builder.build(read_items(sources), mix, seed)
    write_table(file, pa.Table.from_pylist(rows))
    tallies = builder.tally(rows, mix)
    print_rows(["column", "value", "wanted", "built"], [list(vars(t).values()) for t in tallies])
    if short := [
        f"{t.value} ({t.built} of {t.wanted})" for t in tallies if t.built < (t.wanted or 0)
    ]:
        print(
            f"The sources cannot meet the mix, and fall short in: {', '.join(short)}. "
            "Add sources, lower --size, or change the mix.",
            file=sys.stderr,
        )
        raise typer.Exit(int(strict))
