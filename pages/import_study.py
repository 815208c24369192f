"""Import: a study from the visitor's own simulations."""

from functools import partial
from pathlib import Path

import streamlit as st

from flamelens.errors import FlamelensError
from flamelens.jobs.progress import Counting
from flamelens.readers.limits import MOST_CASES, MOST_CELLS, MOST_PARAMETERS
from flamelens.workflows.importing.options import ImportOptions
from flamelens.workflows.importing.preview import import_upload
from flamelens.workflows.importing.upload import zipped
from flamelens.workflows.models import train
from pages.widgets.downloads import SlowDownload
from pages.widgets.import_form import show_form
from pages.widgets.jobs import RUNS, TRAINING, latest_job, start_job
from pages.widgets.study import OwnStudy, own_study, use_study
from pages.widgets.text import plain_error
from pages.widgets.uploads import receive
from pages.widgets.waiting import finished

JOB, UNET_JOB, IMPORTED_FILES = "import", "U-Net", "files being imported"


def start(manifest: Path, options: ImportOptions) -> None:
    assert upload is not None
    # Its folder must outlast the job, and then the study.
    st.session_state[IMPORTED_FILES] = upload
    start_job(JOB, None, Counting(partial(import_upload, upload, manifest, options)), RUNS)


def start_unet(own: OwnStudy) -> None:
    start_job(UNET_JOB, None, Counting(partial(train, own.imported.study, "unet")), TRAINING)


status = st.container()
with status:
    failure = "The files could not be imported. Your study is as it was."
    if job := finished(JOB, None, "Importing, then training", failure=failure):
        use_study(OwnStudy(st.session_state[IMPORTED_FILES], job.result()))

if own := own_study():
    with status.container(border=True):
        st.success(
            "Your study now drives every page, for you alone. It is gone when you reload: "
            "download it to keep it."
        )
        st.text("\n".join(own.imported.notes))
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button("Explore it", type="primary", icon=":material/local_fire_department:"):
                st.switch_page("pages/explore.py")
            folder = own.imported.study.folder
            archive = SlowDownload("study.zip", lambda _: zipped(folder, "study"))
            archive.button(
                "Download the study",
                icon=":material/download:",
                help="Unpack it, and open it with `flamelens serve study`.",
            )
            training = latest_job(UNET_JOB)
            st.button(
                "Train the U-Net too",
                on_click=start_unet,
                args=(own,),
                disabled=training is not None and (training.active or training.succeeded),
                help="The Train page needs it. On a CPU this takes minutes to hours for each field.",
            )
            st.button("Discard it", on_click=use_study, args=(None,))
        archive.show_progress()
        if job := finished(UNET_JOB, None, "Training the U-Net. You can use the other pages meanwhile"):
            st.caption(f"Trained: {', '.join(job.result())}.")

try:
    upload = receive(
        "Your table of cases with the files that it names, or one ZIP archive of them", key="import.files"
    )
    if upload:
        show_form(upload, start)
except FlamelensError as error:
    plain_error("The upload cannot be used like this.", error)

with st.expander("What to upload", expanded=not st.session_state.get("import.files")):
    st.markdown(
        f"""
A table, `cases.csv` or `cases.xlsx`, with a row for each simulation:

```text
file,            fidelity, split, speed [m/s], gap [mm]
coarse/run1.vtu, low,      train, 10,          2.0
fine/run1.vtu,   high,     train, 10,          2.0
fine/run2.vtu,   high,     test,  14,          3.5
```

`fidelity`, `split` and `cost` are optional. Every other column of numbers is a design parameter. Without test
cases, errors come from cross-validation.

Cases may be VTK, VTU, VTP or Tecplot files, OpenFOAM cases (in an archive), or tables from Fluent,
ParaView or OpenFOAM's sampling. Meshes and geometry may differ from case to case.

Limits: {MOST_PARAMETERS} parameters, {MOST_CASES:,} cases, {MOST_CELLS:,} cells a file, and
{st.get_option("server.maxUploadSize")} MB an uploaded file. For more, or for other formats,
use `flamelens import`.
"""
    )
