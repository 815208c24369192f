"""A file that takes a while to make: one click, a progress bar that can be cancelled, then the download."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from flamelens.jobs.progress import Counting, Progress
from pages.widgets.jobs import VIEWS, drop_job, is_active, start_job
from pages.widgets.waiting import finished

_CLICK = """<script>/* {job} */ (function press() {{
  const button = document.querySelector(".st-key-download-ready button");
  if (button) button.click(); else requestAnimationFrame(press);
}})()</script>"""


@dataclass(frozen=True)
class SlowDownload:
    """`make` sees the page as it was when the button was pressed."""

    file_name: str
    make: Callable[[Progress], bytes | str]

    def button(self, label: str, *, icon: str, help: str) -> None:
        def start() -> None:
            start_job(self.file_name, None, Counting(lambda progress: self.make(progress)), VIEWS)

        st.button(label, icon=icon, help=help, disabled=is_active(self.file_name), on_click=start)

    def show_progress(self) -> None:
        with st.container():
            if job := finished(self.file_name, None, f"Making {self.file_name}"):
                drop_job(self.file_name)
                st.download_button(
                    f"Save {self.file_name} again",
                    job.result(),
                    self.file_name,
                    key="download-ready",
                    type="tertiary",
                    on_click="ignore",
                )
                st.html(_CLICK.format(job=id(job)), unsafe_allow_javascript=True)
