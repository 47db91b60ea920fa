import pytest

import goap


def test_given_targets_may_be_a_list_and_anything_else_in_it_is_an_error():
    domain, ash = goap.sample("woodcutter"), goap.Target("ash", (1, 0))
    assert domain.given(targets={"Tree": [ash]}).targets["Tree"] == {"ash": ash}
    with pytest.raises(goap.DomainError, match="each Tree must be a"):
        domain.given(targets={"Tree": ["ash"]})
    with pytest.raises(goap.DomainError, match="two targets of the kind Tree are named 'ash'"):
        domain.given(targets={"Tree": [ash, ash]})
