"""What happens once, when the server starts."""

import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from threading import Thread

import streamlit as st
from streamlit.web.server.server_util import get_display_address, get_url
from threadpoolctl import threadpool_limits


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    _open_a_tab()
    # Between frames, idle BLAS threads spin on the cores that the browser and other visitors need.
    with threadpool_limits(1, user_api="blas"):
        yield


def _open_a_tab() -> None:
    """Streamlit does this for a plain script, but not for an `st.App`."""
    if not st.get_option("server.headless"):
        url = get_url(get_display_address(st.get_option("server.address") or "localhost"))
        Thread(target=webbrowser.open, args=(url,), daemon=True).start()  # some browsers never return
