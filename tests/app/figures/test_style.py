from itertools import combinations

import numpy as np
import pytest

from app.figures import style
from app.ui.settings import SETTINGS

# Full dichromacy in linear RGB, from Machado, Oliveira and Fernandes (2009).
VISION = {
    "typical": np.eye(3),
    "protan": [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]],
    "deutan": [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.011820, 0.042940, 0.968881]],
    "tritan": [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602], [0.004733, 0.691367, 0.303900]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
SHARING_A_FIGURE = {
    "clouds": [style.X, style.Y, style.VMF],
    "clouds and power spherical": [style.X, style.Y, style.POWER_SPHERICAL],
    "discrepancies": [style.MUTED, style.VMF, style.POWER_SPHERICAL, style.INK],
    "parts": [style.W_PART, style.GW_PART],
    "labels": list(style.LABELS),
    "terms": list(style.TERMS.values()),
}


def lab(colour, vision):
    rgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    xyz = TO_XYZ @ np.clip(VISION[vision] @ linear, 0, 1) / TO_XYZ.sum(1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def distance(first, second, vision):
    return np.linalg.norm(lab(first, vision) - lab(second, vision))


@pytest.mark.parametrize("vision", VISION)
@pytest.mark.parametrize("group", SHARING_A_FIGURE)
def test_colours_that_share_a_figure_can_be_told_apart(group, vision):
    colours = SHARING_A_FIGURE[group]
    assert not [pair for pair in combinations(colours, 2) if distance(*pair, vision) < 15]
    for theme in ("light", "dark"):
        background = SETTINGS[f"theme.{theme}.backgroundColor"]
        assert all(distance(colour, background, vision) > 25 for colour in colours if colour != style.INK)
