"""The paper's two ways of making target data scarce: few flames, or few probes in one flame."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.interpolate import make_interp_spline

from flamelens.study.flame import Flame

THICKNESSES_EACH_SIDE = 10


def spread_flames(flames: Sequence[Flame], count: int) -> list[Flame]:
    """The middle flame of each of `count` equal stretches. One of 0.5 to 2.0 is the flame at 1.2."""
    return [flames[math.ceil((stretch + 0.5) * len(flames) / count) - 1] for stretch in range(count)]


def flame_front(flame: Flame) -> tuple[float, float]:
    """Where the temperature is steepest, and the thermal thickness of Eq. 14, both in metres."""
    assert flame.position is not None
    slopes = np.abs(np.diff(flame.temperature) / np.diff(flame.position))
    steepest = int(slopes.argmax())
    rise = abs(flame.temperature[-1] - flame.temperature[0])
    return float(flame.position[steepest : steepest + 2].mean()), float(rise / slopes[steepest])


def probe(flame: Flame, count: int) -> Flame:
    """The flame at `count` equally spaced points over 20 thermal thicknesses about its front."""
    assert flame.position is not None
    front, thickness = flame_front(flame)
    reach = THICKNESSES_EACH_SIDE * thickness
    position = np.linspace(front - reach, front + reach, count)
    inside = position.clip(flame.position[0], flame.position[-1])
    states = make_interp_spline(flame.position, flame.states, k=1)(inside)
    return replace(flame, states=states, position=position, velocity=None)
