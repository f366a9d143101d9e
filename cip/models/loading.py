"""Load transformers models quietly, onto the best device, with an adapter merged in."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from cip.errors import CipError
from cip.models.hardware import best_device
from cip.models.hub import model_folder

if TYPE_CHECKING:
    import torch


def load_tokenizer(name: str) -> Any:
    return _transformers().AutoTokenizer.from_pretrained(model_folder(name))


def load_model(
    kind: str, name: str, *, adapter: Path | None = None, dtype: torch.dtype | str = "float32"
) -> Any:
    """`kind` names one of transformers' Auto classes."""
    model = getattr(_transformers(), kind).from_pretrained(model_folder(name), dtype=dtype)
    return (merge_adapter(model, adapter) if adapter else model).to(best_device()).eval()


def merge_adapter(model: Any, adapter: Path) -> Any:
    from peft import PeftModel

    try:
        return PeftModel.from_pretrained(model, adapter).merge_and_unload()
    except (RuntimeError, ValueError) as error:
        raise CipError(
            f"The adapter in {adapter} does not fit its model ({str(error)[:120]}). "
            "Use the base model named in its adapter_config.json."
        ) from error


def save_for_ctranslate2(model: Any, folder: Path, precision: str) -> None:
    """Write a loaded transformers model in CTranslate2's format."""
    from ctranslate2.converters import TransformersConverter

    class Converter(TransformersConverter):  # type: ignore[misc]
        def load_model(self, *_: Any, **__: Any) -> Any:
            return model

    Converter(model.config.name_or_path).convert(str(folder), quantization=precision, force=True)


def _transformers() -> Any:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers
