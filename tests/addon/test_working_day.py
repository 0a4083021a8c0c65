"""Set SEQUENCES to play more than the few hundred of an ordinary run."""

import os

import pytest
from working_day import Day

SEQUENCES = int(os.environ.get("SEQUENCES", 240))


@pytest.mark.parametrize("seed", range(SEQUENCES))
def test_a_run_of_edits_keeps_the_geometry_right_and_loses_nothing(seed, tmp_path):
    Day(seed, tmp_path).play(8)
