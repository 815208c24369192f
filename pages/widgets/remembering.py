"""A cache of one entry, for this visitor alone."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

Result = TypeVar("Result")


def remembered(key: str, inputs: object, compute: Callable[[], Result]) -> Result:
    if key not in st.session_state or st.session_state[key][0] != inputs:
        st.session_state[key] = inputs, compute()
    return st.session_state[key][1]
