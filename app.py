"""The flamelens dashboard. Open it with `streamlit run app.py`."""

import streamlit as st

from flamelens.errors import FlamelensError
from pages.widgets.live import ROUTES


def main() -> None:
    st.set_page_config(page_title="flamelens", page_icon=":material/local_fire_department:", layout="wide")
    pages = [
        st.Page("pages/explore.py", title="Explore", icon=":material/local_fire_department:", default=True),
        st.Page("pages/errors.py", title="Errors", icon=":material/bar_chart:"),
        st.Page("pages/transfer.py", title="Transfer", icon=":material/move_down:"),
    ]
    try:
        st.navigation(pages, position="top").run()
    except FlamelensError as error:
        st.error("This page cannot be shown.")
        st.text(str(error))


app = st.App(main, routes=ROUTES)
