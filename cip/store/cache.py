"""Values by their hash, one small file each, so that any number of workers can share them."""

from typing import Generic, TypeVar

from pydantic import TypeAdapter, ValidationError

from cip.store.paths import StorePath

Value = TypeVar("Value")


class FileCache(Generic[Value]):
    def __init__(self, folder: StorePath, kind: type[Value]) -> None:
        self._folder = folder
        self._codec = TypeAdapter(kind)

    def get(self, key: str) -> Value | None:
        try:
            return self._codec.validate_json(self._path(key).read())
        except (FileNotFoundError, ValidationError):
            return None

    def put(self, key: str, value: Value) -> None:
        self._path(key).write(self._codec.dump_json(value))

    def keep_only(self, keys: set[str]) -> None:
        for group in self._folder.children():
            for path in group.children():
                if path.name.removesuffix(".json") not in keys:
                    path.remove()

    def _path(self, key: str) -> StorePath:
        return self._folder / key[:2] / f"{key}.json"
