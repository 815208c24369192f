"""What the Design page's tabs share. Pinned designs live in the URL."""

from contextlib import suppress
from dataclasses import dataclass
from string import ascii_uppercase

import streamlit as st

from flamelens.analysis.design.estimates import Estimate, MetricModel
from flamelens.study.geometry import Design
from flamelens.study.solution import Solution
from flamelens.study.store import Study
from pages.widgets.design import set_design
from pages.widgets.metrics import truth_at
from pages.widgets.solve_here import SolvedDesigns

SLIDERS = "Sliders"
MOST_PINS = 5


@dataclass(frozen=True)
class Review:
    study: Study
    metrics: MetricModel
    design: dict[str, float]
    solved: SolvedDesigns

    @property
    def pins(self) -> list[dict[str, float]]:
        if "pins" not in st.session_state:
            st.session_state["pins"] = self._linked_pins()
        return st.session_state["pins"]

    @property
    def designs(self) -> dict[str, dict[str, float]]:
        """The sliders' design, then the pinned ones as A, B and so on."""
        return {SLIDERS: self.design} | dict(zip(ascii_uppercase, self.pins, strict=False))

    def can_pin(self, design: Design) -> bool:
        return design not in self.pins and len(self.pins) < MOST_PINS

    def pin(self, design: Design) -> None:
        """A double click arrives twice, before the button is disabled."""
        if self.can_pin(design):
            self.pins.append(dict(design))

    def unpin(self, design: Design) -> None:
        self.pins[:] = [pinned for pinned in self.pins if pinned != design]

    def link_pins(self) -> None:
        texts = [" ".join(map(repr, row)) for row in self.metrics.space.rows(self.pins).tolist()]
        if texts != st.query_params.get_all("pin"):
            st.query_params["pin"] = texts

    def truth(self, design: Design) -> Solution | None:
        return truth_at(self.study, self.metrics, self.solved, design)

    def scores(self, design: Design) -> dict[str, Estimate]:
        return self.metrics.at(design, self.truth(design))

    def move_to(self, row: object) -> None:
        """To a clicked point's design. Some points have none."""
        if design := self._checked(row):
            set_design(design)

    def pick_metric(self, label: str, key: str, *, index: int | None = 0) -> str | None:
        titles = {metric.name: metric.title for metric in self.metrics.metrics}
        return st.selectbox(
            label,
            titles,
            index,
            titles.__getitem__,
            key=key,
            bind="query-params",
            placeholder="None",
            width=270,
        )

    def _linked_pins(self) -> list[dict[str, float]]:
        linked = (self._checked(text.split()) for text in st.query_params.get_all("pin")[:MOST_PINS])
        return [design for design in linked if design]

    def _checked(self, row: object) -> dict[str, float] | None:
        with suppress(ValueError, TypeError):
            if isinstance(row, list):
                design = self.metrics.space.design(row)
                return None if self.study.description.outside_range(design) else design
        return None
