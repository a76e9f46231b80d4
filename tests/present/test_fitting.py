from hypothesis import given
from hypothesis import strategies as st

from agy_slack.records.pages import Limits


@given(st.lists(st.sampled_from([0, 1, 40, 45, 900, 20_000]), min_size=1, max_size=200), st.integers(0, 9000))
def test_the_most_that_fit_is_found_exactly_and_in_few_measurements(sizes, room):
    measured = []

    def size_of_first(kept):
        measured.append(kept)
        return 100 + sum(sizes[:kept])

    expected = max((kept for kept in range(1, len(sizes) + 1) if 100 + sum(sizes[:kept]) <= room), default=1)
    assert Limits(1, room, 1, len).most_of_size(len(sizes), size_of_first) == expected
    assert len(measured) <= 15
