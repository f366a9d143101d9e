"""Agreement with gold answers: `correct` compares what is asserted, and `f1` compares words."""

from cip.score.accuracy.grade import accuracy, same_answer

__all__ = ["accuracy", "same_answer"]
