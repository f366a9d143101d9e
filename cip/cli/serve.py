"""`cip serve`."""

from typing import Annotated

import typer

from cip.cli.options import PipelineArgument, SetOption, configure


def serve(
    pipeline_file: PipelineArgument = None,
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8400,
    host: Annotated[str, typer.Option(help="Any but loopback needs CIP_API_KEY.")] = "127.0.0.1",
    overrides: SetOption = None,
) -> None:
    """Serve the stages over HTTP, with an OpenAI-compatible proxy.

    Example: cip serve pipeline.yaml --port 8400
    """
    from cip.serve.deployment import serve_forever

    serve_forever(configure(pipeline_file, overrides, {}), host, port)
