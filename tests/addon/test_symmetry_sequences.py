"""Seeded days of work. SEQUENCES asks for more of them, and FIRST_SEED for others."""

import os

import pytest
from symmetric_sequences import Day

FIRST = int(os.environ.get("FIRST_SEED", "0"))


@pytest.mark.parametrize("seed", range(FIRST, FIRST + int(os.environ.get("SEQUENCES", "12"))))
def test_thirty_edits_of_sources_and_copies_move_and_rename_only_what_they_should(seed, tmp_path):
    day = Day(seed, tmp_path)
    try:
        day.run(30)
    finally:
        print("STEPS", seed, *day.log)
