"""A visitor's upload. Their session holds it, so nobody else can reach it."""

import streamlit as st

from flamelens.workflows.importing.upload import Upload
from pages.widgets.remembering import remembered


def receive(label: str, *, key: str) -> Upload | None:
    files = st.file_uploader(label, accept_multiple_files=True, key=key)
    if not files:
        st.session_state.pop(f"{key}.upload", None)
        return None
    identities = [file.file_id for file in files]
    return remembered(f"{key}.upload", identities, lambda: Upload((file.name, file) for file in files))
