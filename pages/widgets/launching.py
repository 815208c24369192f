"""What happens once, when the server starts."""

import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from threading import Thread

import streamlit as st
from streamlit.web.server.server_util import get_display_address, get_url


@asynccontextmanager
async def open_a_tab(_: object) -> AsyncIterator[None]:
    """Streamlit does this for a plain script, but not for an `st.App`."""
    if not st.get_option("server.headless"):
        url = get_url(get_display_address(st.get_option("server.address") or "localhost"))
        Thread(target=webbrowser.open, args=(url,), daemon=True).start()  # some browsers never return
    yield
