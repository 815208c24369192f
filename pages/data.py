"""Data: which cases there are, what they look like, and how far they can be trusted."""

import streamlit as st

from flamelens.analysis.comparison import FIDELITIES, nearest_case
from flamelens.figures.cases import fidelity_figures, mesh_map, quality_figures
from flamelens.figures.comparison import field_colours
from flamelens.figures.convergence import residual_figure
from flamelens.figures.design_space import cost_figure, design_space_figure, design_text, sets_table
from flamelens.figures.mesh import case_mesh
from flamelens.study.cases import Case
from pages.widgets.design import current_design
from pages.widgets.live import Panel, show_panel, show_panels
from pages.widgets.study import current_study, kept
from pages.widgets.text import plain_caption
from pages.widgets.validation import LIMITS, show_validation

study = current_study()
description = study.description
nearest = nearest_case(study, current_design(study))


def pick_case(cases: list[Case], key: str) -> Case:
    by_name = {case.name: case for case in cases}
    name = st.selectbox(
        "Case",
        by_name,
        cases.index(nearest) if nearest in cases else 0,
        format_func=lambda name: (
            f"{name} ({by_name[name].group}): {design_text(description, by_name[name].design)}"
        ),
        key=key,
        bind="query-params",
        label_visibility="collapsed",
    )
    return by_name[name]


if description.solver:
    st.info(LIMITS)
else:
    plain_caption(description.truth)

names = ["Designs", "Mesh and convergence", "Low against high fidelity"] + ["Validation"] * bool(
    description.solver
)
designs, mesh, fidelities, *validation = st.tabs(
    names, key="data_tab", on_change="rerun", bind="query-params"
)

if designs.open:
    with designs:
        show_panel("designs", kept("designs", lambda: design_space_figure(study)))
        cost, sets = st.columns(2, vertical_alignment="center")
        with cost:
            if any(case.cost for case in study.cases):
                show_panel("cost", cost_figure(study))
            else:
                st.caption("A `cost` column in the table of cases would show each run's CPU time here.")
        sets.dataframe(sets_table(study), hide_index=True)
        for failure in study.failures:
            plain_caption(f"{failure.name} failed, and is not used: {failure.reason}")

if mesh.open:
    with mesh:
        case = pick_case(list(study.cases), "case")
        solution, cells = study.solution(case), case_mesh(study, case)
        colours = field_colours(study)[description.fields[0].name]
        show_panel("mesh", mesh_map(cells, solution, description, colours))
        figures: dict[str, Panel] = dict(quality_figures(cells, description))
        if solution.iterations:
            figures["residuals"] = residual_figure(
                solution.iterations, solution.residuals, title="Convergence"
            )
        show_panels("quality", figures)
        plain_caption(
            f"{case.cells:,} cells, from {case.origin}. The mesh is not drawn to scale; quality is PyVista's."
        )

if fidelities.open:
    with fidelities:
        paired = [
            case for case in study.cases if case.fidelity == "high" and study.case_at(case.design, "low")
        ]
        if paired:
            design = pick_case(paired, "pair").design
            pair = {
                each: study.solution(found) for each in FIDELITIES if (found := study.case_at(design, each))
            }
            show_panels("fidelities", fidelity_figures(pair, description))
            st.caption("The same design, simulated at both fidelities.")
        else:
            st.info("No design was simulated at both fidelities.")

if validation and validation[0].open:
    with validation[0]:
        show_validation()
