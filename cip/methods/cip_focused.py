"""Our method: only the evidence, with the search results and the causal structure."""

from cip.answer.method import Definition
from cip.answer.templates import template

METHOD = Definition(
    template("{evidence}\n\n{search}{structure}"), needs_graph=True, order=70, colour="#2457d6"
)
