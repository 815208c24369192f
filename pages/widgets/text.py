"""Text that may come from a user's files, and so is never read as Markdown or HTML."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape

import streamlit as st

from flamelens.errors import FlamelensError


def literal(name: str) -> str:
    """For a label that reads Markdown: anything but plain words goes into a code span."""
    return (
        name
        if re.fullmatch(r"[^\W_]+([_ -][^\W_]+)*", name)
        else f"`{' '.join(name.replace('`', ' ').split())}`"
    )


def plain_caption(text: str) -> None:
    st.html(f'<p style="font-size: 0.875rem; opacity: 0.7; margin: 0">{escape(text)}</p>')


def plain_error(summary: str, error: Exception) -> None:
    st.error(summary)
    st.text(str(error))


@contextmanager
def explaining_errors() -> Iterator[None]:
    """Around a page, and again around a fragment, whose errors do not reach its page."""
    try:
        yield
    except FlamelensError as error:
        plain_error("This page cannot be shown.", error)
