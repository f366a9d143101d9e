"""The baseline that shows the target the whole context."""

from cip.answer.method import Definition
from cip.answer.templates import template

METHOD = Definition(template("{context}\n\n"), order=0, colour="#6b7280")
