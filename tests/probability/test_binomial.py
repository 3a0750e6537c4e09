from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from bot.probability.binomial import Binomial


def test_ten_figures_under_twelve_score_four_hits_as_published():
    assert Binomial(10, Fraction(11, 20)).pmf[4] == pytest.approx(0.159568, abs=5e-7)


@pytest.mark.parametrize("chance", [0.05, 0.45, 0.95])
def test_the_largest_volley_keeps_its_tails(chance):
    ours = Binomial(10_000, Fraction(str(chance))).pmf
    np.testing.assert_allclose(ours, stats.binom.pmf(range(10_001), 10_000, chance), rtol=1e-10, atol=1e-290)
