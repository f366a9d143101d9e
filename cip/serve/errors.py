"""Every refusal and fault, in the shape that OpenAI's clients read."""

import json
import logging
from collections.abc import Mapping

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response

from cip.errors import CipError, InputError, TargetError
from cip.models.hosted.relay import RelayError

log = logging.getLogger(__name__)


class ApiError(RelayError):
    def __init__(
        self,
        status: int,
        message: str,
        code: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        kind = "server_error" if status >= 500 else "invalid_request_error"
        error = {"message": message, "type": kind, "param": None, "code": code}
        super().__init__(status, error, headers)


def as_api_error(error: Exception) -> RelayError:
    match error:
        case RelayError():
            return error
        case RequestValidationError():
            fault = error.errors()[0]
            place = ".".join(part for part in fault["loc"][1:] if isinstance(part, str))
            cure = "" if place else ". Send a JSON object, as Content-Type: application/json"
            return ApiError(400, f"{place or 'the body'}: {fault['msg']}{cure}")
        case HTTPException():
            return ApiError(error.status_code, f"{error.detail}. /docs lists the routes.")
        case CipError():
            statuses = {InputError: 400, TargetError: 502}
            return ApiError(statuses.get(type(error), 503), str(error))
    log.error("A request failed", exc_info=error)
    return ApiError(500, f"cip failed with {type(error).__name__}. The server's log has the rest.")


def error_response(error: Exception) -> Response:
    told = as_api_error(error)
    return Response(
        json.dumps({"error": told.error}), told.status, told.headers, "application/json"
    )
