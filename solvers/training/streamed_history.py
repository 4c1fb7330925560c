"""The curves of a streamed run, which are recorded within an epoch too."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from .history import History


@dataclass
class StreamedHistory(History):
    chunks_per_epoch: int = 1
    by_chunk: History = field(default_factory=lambda: History(""))
    """The same losses, with a step for each chunk."""


def finest(history: History) -> tuple[Sequence[float], History]:
    """The step of each of a run's losses, with a fraction within an epoch, and those losses."""
    if isinstance(history, StreamedHistory) and history.chunks_per_epoch > 1:
        chunks = history.by_chunk
        return [step / history.chunks_per_epoch for step in chunks.steps], chunks
    return history.steps, history


def step_reached(history: History) -> float:
    """The step of the latest loss."""
    return finest(history)[0][-1]
