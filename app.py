"""The flamelens dashboard. Open it with `streamlit run app.py`."""

import streamlit as st

from flamelens.workflows.dashboard import keep_streamlit_offline
from pages.widgets.launching import lifespan
from pages.widgets.live import ROUTES
from pages.widgets.text import explaining_errors


def main() -> None:
    st.set_page_config(page_title="flamelens", page_icon="🔥", layout="wide")
    st.html("<style>.stMainBlockContainer { padding-inline: 2rem }</style>")
    pages = [
        st.Page("pages/explore.py", title="Explore", icon=":material/local_fire_department:", default=True),
        st.Page("pages/design.py", title="Design", icon=":material/tune:"),
        st.Page("pages/errors.py", title="Errors", icon=":material/bar_chart:"),
        st.Page("pages/three_d.py", title="3D", icon=":material/view_in_ar:", url_path="3d"),
        st.Page("pages/data.py", title="Data", icon=":material/database:"),
        st.Page("pages/train.py", title="Train", icon=":material/model_training:"),
        st.Page("pages/transfer.py", title="Transfer", icon=":material/move_down:"),
        st.Page("pages/import_study.py", title="Import", icon=":material/upload:", url_path="import"),
        st.Page("pages/learn.py", title="Learn", icon=":material/school:"),
    ]
    with explaining_errors():
        st.navigation(pages, position="top").run()


keep_streamlit_offline()
app = st.App(main, routes=ROUTES, lifespan=lifespan)
