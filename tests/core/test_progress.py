from itertools import count

import pytest

from spirit_level.core.progress import finish, in_batches


def evens(batch):
    return (number for number in batch if number % 2 == 0)


@pytest.mark.parametrize(("size", "most"), [(0, 5), (1, 5), (1000, 10**6), (1000, 7)])
def test_batches_give_what_one_pass_would(size, most):
    shares = []
    found = finish(in_batches(evens, range(size), most), shares.append)
    assert found == list(evens(range(size)))[:most]
    assert all(0 < share <= 1 for share in shares)


def test_an_endless_stream_stops_at_the_limit():
    assert finish(in_batches(evens, count(), 3)) == [0, 2, 4]
