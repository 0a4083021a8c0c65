from collections import Counter
from random import Random

import pytest

from spirit_level.core.check.ranking import Ranking
from spirit_level.core.scene.findings import Finding


def random_finding(rng):
    """Many share a culprit, and no two share a message."""
    code, name = rng.choice(["mirrored", "sheared"]), f"{rng.choice('AB')}{rng.random()}"
    details = {"culprit": str(rng.randrange(60)), "depth": rng.randrange(4)}
    return Finding(code, (name,), f'"{name}" is {code}', details)


def rows_afresh(findings, code, search):
    rows = {}
    for each in sorted(findings, key=lambda f: (f.code, -f.details["depth"], f.message)):
        if code in ("all", each.code) and search.lower() in each.message.lower():
            rows.setdefault((each.code, each.details["culprit"]), []).append(each)
    return rows


@pytest.mark.parametrize("wanted", [("all", ""), ("sheared", ""), ("all", '"a')])
@pytest.mark.parametrize("seed", range(3))
def test_rows_that_are_kept_current_equal_rows_made_afresh(seed, wanted):
    rng, ranking, findings, before = Random(seed), Ranking(*wanted), [], []
    for _ in range(100):
        rng.shuffle(findings)
        del findings[: rng.choice([0, 1, 3, 100])]
        findings += [random_finding(rng) for _ in range(rng.choice([0, 1, 3, 80]))]
        ranking.update(findings)
        expected, rows = rows_afresh(findings, *wanted), list(ranking.rows)
        assert rows == list(expected.values())
        assert ranking.counts == Counter(each.code for each in findings)
        assert [ranking.index(cause) for cause in expected] == list(range(len(expected)))
        assert ranking.index(None) == -1
        assert all(row is before[before.index(row)] for row in rows if row in before)
        before = rows
