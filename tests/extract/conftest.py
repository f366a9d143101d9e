import pytest

from cip.config import ExtractorSettings
from tests.refining import refiner


@pytest.fixture(scope="session")
def refine():
    """The real ranker, with dependency rules for the graph, and no search."""
    return refiner(ExtractorSettings(backend="parser"))
