"""Guided lessons: the course's TOML files, and the reader of any teacher's own."""

from .lesson import Lesson, lesson_paths, load_lesson
from .step import Step

__all__ = ["Lesson", "Step", "lesson_paths", "load_lesson"]
