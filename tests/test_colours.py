"""The colour scale that every picture shares."""

import math
import random

import pytest

import tabmdp
from tabmdp.views import scales
from tabmdp.views.scales import SHADES, ZERO, Scale


def luminance(shade, colour=scales.colour):  # as WCAG defines it
    linear = [((part / 255 + 0.055) / 1.055) ** 2.4 for part in colour(shade)]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("colour", [scales.colour, scales.coarse_colour])
def test_hue_is_the_sign_depth_is_the_size_and_ink_is_readable(colour):
    levels = [luminance(shade, colour) for shade in range(SHADES)]
    for arm in levels[ZERO:], levels[ZERO::-1]:
        assert arm == sorted(arm, reverse=True) and len(set(arm)) > 7
    for shade, level in enumerate(levels):
        red, _, blue = colour(shade)
        assert shade == ZERO or (blue - red if shade > ZERO else red - blue) > 30
        black = scales.ink(shade) == "#000"
        assert ((level + 0.05) / 0.05 if black else 1.05 / (level + 0.05)) > 4.5


def test_on_4x3_nothing_else_looks_like_the_pit():
    mdp = tabmdp.load("4x3")
    scale = Scale.of(u for s, u in enumerate(tabmdp.solve(mdp).utilities) if not mdp.is_wall(s))
    assert scale.shade(0.388) > ZERO > scale.shade(-0.08)
    assert luminance(scale.shade(-0.08)) > 4 * luminance(scale.shade(-1))


@pytest.mark.parametrize("seed", range(40))
def test_shades_keep_the_sign_and_the_order_of_any_values(seed):
    draw = random.Random(seed)
    middle, unit = draw.choice([0, 1, -5, 50]), 10.0 ** draw.randint(-300, 300)
    values = [unit * draw.gauss(middle, 1) for _ in range(draw.randint(1, 30))]
    scale = Scale.of(values)
    others = [0, math.inf, -math.inf, *(v * draw.uniform(-9, 9) for v in values)]
    ranked = sorted(values + others)
    shades = list(map(scale.shade, ranked))
    assert shades == sorted(shades) and (shades[0], shades[-1]) == (0, SHADES - 1)
    assert [(s > ZERO, s < ZERO) for s in shades] == [(v > 0, v < 0) for v in ranked]


def test_values_far_from_zero_still_differ():
    scale = Scale.of([48.5, 50.0, 52.4])
    assert scale.shade(52.4) - scale.shade(48.5) > ZERO / 2


def test_a_scale_ignores_a_pit_but_not_a_slope_and_never_magnifies_noise():
    usual = [n / 10 for n in range(11)]
    pit = Scale.of([-400, -math.inf, *usual])
    assert (pit.low, pit.high, pit.shade(-400)) == (0, 1, 0) and pit.shade(-1) > 0
    assert Scale.of([0.0] * 500 + usual).high == 1
    noisy = Scale.of([-3, *(n * 1e-13 for n in range(-8, 8))], noise=1e-10)
    assert (noisy.text(-1e-13), noisy.text(-3), noisy.shade(-1e-13)) == ("0.000", "-3.000", ZERO)
    assert Scale.of([1e-7, 3e-7]).text(2e-7) == "2.00e-07"
