import weakref
from unittest.mock import Mock

from cip.config import ExtractorSettings
from cip.extract import notation
from cip.extract.readers import PROBE
from cip.models.local.completers import QuantisedCompleter, batches_by_length
from cip.resources import EXTRACTOR_ADAPTER


def test_a_batch_ends_at_a_wide_gap_in_length_or_when_full():
    assert batches_by_length([55, 160, 16, 30, 45]) == [[2, 3, 4, 0], [1]]
    assert [len(batch) for batch in batches_by_length([9] * 100)] == [48, 48, 4]
    assert batches_by_length([]) == []


def test_prompts_in_different_batches_come_back_in_order():
    completer = QuantisedCompleter(ExtractorSettings().model, EXTRACTOR_ADAPTER, PROBE, 1)
    long = f"Frost caused the loss, {'as the board was told again and again, ' * 4}in May."
    prompts = [notation.prompt(text) for text in (long, "Rain caused the flood.<|im_end|>")]
    first, second = completer.complete(prompts, 24)
    assert (first.text.split()[0], second.text.split()[0]) == ("Frost", "Rain")
    assert "".join(piece for piece, _ in second.pieces) == second.text


def test_the_engines_thread_is_never_left_to_free_the_engine():
    completer = QuantisedCompleter(ExtractorSettings().model, EXTRACTOR_ADAPTER, PROBE, 1)
    completer._generator = spy = Mock(wraps=completer._generator)
    completer.complete([PROBE], 2)
    alive = weakref.ref(completer)
    del completer
    assert spy.generate_batch.call_args.kwargs["callback"]
    assert alive() is None
