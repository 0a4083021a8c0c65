import pytest

from spirit_level.core.bench.runner import Case, Timing, run_cases
from spirit_level.core.bench.scene import ObjectCost, SceneCost
from spirit_level.core.bench.summary import end_of_scale, live_verdict, verdict
from spirit_level.core.progress import finish


def test_calls_are_counted_progress_rises_and_disagreement_is_shown():
    calls, shares, inputs = [], [], [(1,), (-1,)]
    cases = [
        Case("Group", "right", abs, inputs, int),
        Case("Group", "wrong", lambda x: calls.append(x) or x, inputs, int),
    ]
    timings = finish(run_cases(cases, 100), shares.append)
    assert (shares == sorted(shares), shares[-1]) == (True, 1)
    assert len(calls) == len(inputs) + 100
    assert [timing.disagreements for timing in timings] == [0, 1]
    assert min(timing.ratio for timing in timings) == 1
    assert "wrong differ on 1 of 2" in verdict(timings)


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(176.1, "176× slower than"), (0.4, "2.5× faster than"), (1.15, "about as fast as")],
)
def test_a_ratio_says_faster_or_slower(seconds, words):
    group = [Timing("Group", name, 1, s, 0.1, 0, 1) for name, s in (("old", 1), ("new", seconds))]
    assert verdict(group) == f"New is {words} old."


def test_a_scale_ends_at_a_round_time():
    assert list(map(end_of_scale, (1e-3, 1.1e-3, 0.42, 7))) == pytest.approx([1e-3, 2e-3, 0.5, 10])


@pytest.mark.parametrize(
    ("usual", "worst", "words"),
    [(0.002, 0.01, "will keep up"), (0.002, 0.2, '"Tree" takes 200 ms'), (0.1, 0.2, "will lag")],
)
def test_live_keeps_up_while_a_move_takes_less_than_a_frame(usual, worst, words):
    keeps_up, verdict = live_verdict(SceneCost(9, 1.0, [ObjectCost("Tree", 0.5, worst)], usual))
    assert (keeps_up, words in verdict) == (words == "will keep up", True)


def test_a_wide_spread_does_not_hide_a_large_ratio():
    group = [Timing("Group", "old", 1, 1, 0.1, 0, 1), Timing("Group", "new", 1, 500, 900, 0, 1)]
    assert verdict(group) == "New is 500× slower than old."
