"""Conversion of marked-up text to plain text with an offset mapping. It doesn't import spaCy."""

from .plain_text import PlainText
from .stripping import strip_markup

__all__ = ["PlainText", "strip_markup"]
