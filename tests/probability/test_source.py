import os
import struct
from collections import Counter

from scipy import stats

from bot.probability.source import DiceSource


def test_the_default_source_is_the_operating_systems():
    assert DiceSource().random_bytes is os.urandom


def test_words_that_would_favour_low_faces_are_thrown_away():
    words = iter([2**64 - 1, 5])  # 2^64 leaves 4 over when shared among six faces
    assert DiceSource(lambda size: struct.pack("<Q", next(words))).roll(6) == 6


def test_faces_are_even_and_waits_exponential():
    dice = DiceSource.seeded(b"even")
    counts = Counter(dice.rolls(20, 100_000))
    assert sorted(counts) == list(range(1, 21))
    assert stats.chisquare(list(counts.values())).pvalue > 0.01
    assert stats.kstest([dice.exponential() for _ in range(20_000)], "expon").pvalue > 0.01


def test_a_seeds_stream_never_changes_because_stored_campaigns_replay_it():
    assert DiceSource.seeded(b"1").rolls(100, 5) == [84, 94, 20, 24, 55]
