"""A streamed completion, as server-sent events."""

import json
from collections.abc import Generator, Iterator
from itertools import chain
from threading import Lock, Thread

from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from cip.models.hosted.relay import Body
from cip.serve.errors import as_api_error


class EventStream(StreamingResponse):
    def __init__(self, chunks: Generator[Body, None, None], headers: dict[str, str]) -> None:
        self._chunks, self._reading = chunks, Lock()
        # The first is awaited here, so that a target's refusal still has its own status.
        events = self._encoded(chain([next(chunks)], chunks))
        super().__init__(events, headers=headers, media_type="text/event-stream")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            # A caller who leaves must free their place at the target.
            Thread(target=self._close, daemon=True).start()

    def _close(self) -> None:
        with self._reading:
            self._chunks.close()

    def _encoded(self, chunks: Iterator[Body]) -> Iterator[str]:
        try:
            while True:
                with self._reading:
                    chunk = next(chunks, None)
                if chunk is None:
                    break
                yield f"data: {json.dumps(chunk)}\n\n"
        except Exception as error:
            yield f"data: {json.dumps({'error': as_api_error(error).error})}\n\n"
        yield "data: [DONE]\n\n"
