"""The baseline that shows the whole context, and asks for reasoning in steps."""

from cip.answer.method import Definition
from cip.answer.templates import template

METHOD = Definition(
    template(
        "{context}\n\n",
        "Reason in steps first, then write your answer on a last line that starts with "
        '"Final answer:".',
    ),
    order=10,
    colour="#a8896c",
)
