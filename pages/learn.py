"""Learn: five short lessons. Predict first, then try it, then read the answer."""

from urllib.parse import urlencode

import streamlit as st

from flamelens.paths import BUNDLED_STUDY
from flamelens.workflows.dashboard import served_study
from flamelens.workflows.design.lessons import LESSONS
from pages.widgets.live import show_panel
from pages.widgets.study import computed, current_study
from pages.widgets.text import plain_caption

study = current_study(BUNDLED_STUDY)
linkable = served_study().resolve() == BUNDLED_STUDY.resolve()
if not linkable:
    st.info("The lessons are on the bundled injector. To follow their links, run `flamelens serve` alone.")

titles = [f"{number}. {lesson.title}" for number, lesson in enumerate(LESSONS, start=1)]
tabs = st.tabs(titles, key="lesson", on_change="rerun", bind="query-params")
index = next(index for index, tab in enumerate(tabs) if tab.open)
lesson = LESSONS[index]

with tabs[index]:
    st.subheader(lesson.question, anchor=False)
    steps, chart = st.columns(2, gap="large")
    with steps:
        st.markdown("**Predict.** Write your guess down before you look.")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("**Try it.**", width="content")
            for link in lesson.links:
                st.link_button(
                    link.label,
                    f"./{link.page}?{urlencode(link.query)}",
                    icon=":material/open_in_new:",
                    type="primary",
                    disabled=not linkable,
                )
        st.markdown(f"**Look for.** {lesson.look_for}")
        shown = st.toggle("Show the answer", key=f"answer{index + 1}", bind="query-params")
    if shown:
        with chart:
            answer = computed("Working out the answer", index, lambda _: lesson.answer(study))
        steps.container(border=True).markdown(answer.text)
        with chart:
            show_panel("answer", answer.figure)
            st.caption(answer.caption)

plain_caption(f"Every number is computed from the bundled data. Injector truth: {study.description.truth}")
