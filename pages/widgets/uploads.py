"""A visitor's upload. Their session holds it, so nobody else can reach it."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

from flamelens.workflows.importing.upload import Upload

Result = TypeVar("Result")


def remembered(key: str, inputs: object, compute: Callable[[], Result]) -> Result:
    """Like a cache of one entry, but for this visitor alone."""
    if key not in st.session_state or st.session_state[key][0] != inputs:
        st.session_state[key] = inputs, compute()
    return st.session_state[key][1]


def receive(label: str, *, key: str) -> Upload | None:
    files = st.file_uploader(label, accept_multiple_files=True, key=key)
    if not files:
        st.session_state.pop(f"{key}.upload", None)
        return None
    identities = [file.file_id for file in files]
    return remembered(f"{key}.upload", identities, lambda: Upload((file.name, file) for file in files))
