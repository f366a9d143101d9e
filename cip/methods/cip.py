"""The paper's method: the whole context, the search results and the causal structure."""

from cip.answer.method import Definition
from cip.answer.templates import template

METHOD = Definition(
    template("{context}\n\n{search}{structure}"), needs_graph=True, order=60, colour="#35a7c2"
)
