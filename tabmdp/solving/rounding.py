"""How far rounding can have moved a sweep from the exact one."""

from .interface import Survey, Sweep

UNIT = 2.0**-53  # the relative error of one rounding
# Roundings outside a lookahead's sum: the adversary's blend (4), γ and its product (2), the rewards
# and a shift (3), the subtraction of v (2), a skipped row's ceiling (2), and the user's own
# numbers on their way into the model (3).
OTHER_ROUNDINGS = 16


def terms(survey: Survey, sweep: Sweep) -> float:
    """A bound on Σ|term| in any backup that could be its state's best.

    Σ|term| = |Σ term| + 2·min(positive part, negative part). So a huge penalty costs no precision
    until it is incurred, or could cancel against a huge gain.
    """
    return sweep.size + 2 * min(survey.gain + sweep.above, survey.loss + sweep.below)


def relative_noise(survey: Survey) -> float:
    """The drift covers both readings of a row: as it stands, and scaled to sum to exactly 1."""
    return (survey.depth + OTHER_ROUNDINGS) * UNIT + survey.drift


def noise(survey: Survey, sweep: Sweep) -> float:
    """The most by which a computed Tv, or Tv − v, can be off."""
    underflow = (survey.depth + OTHER_ROUNDINGS) * 2.0**-1074
    anything = sweep.above + sweep.below + survey.gain + survey.loss > 0
    return relative_noise(survey) * terms(survey, sweep) + underflow if anything else 0.0
