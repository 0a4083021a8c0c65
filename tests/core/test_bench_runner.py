from spirit_level.core.bench.runner import Case, run_cases
from spirit_level.core.bench.summary import verdict


def test_calls_are_counted_progress_rises_and_disagreement_is_shown():
    calls, timings, inputs = [], [], [(1,), (-1,)]
    cases = [
        Case("Group", "right", abs, inputs, int),
        Case("Group", "wrong", lambda x: calls.append(x) or x, inputs, int),
    ]
    shares = list(run_cases(cases, 100, timings))
    assert (shares == sorted(shares), shares[-1]) == (True, 1)
    assert len(calls) == len(inputs) + 100
    assert [timing.disagreements for timing in timings] == [0, 1]
    assert min(timing.ratio for timing in timings) == 1
    assert "wrong differ on 1 of 2" in verdict(timings)
