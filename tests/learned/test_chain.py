from itertools import product

import numpy as np
import pytest

from sfd_engine.search.chain import label_chain


@pytest.mark.parametrize("seed", range(40))
def test_the_chain_search_equals_brute_force(seed):
    rng = np.random.default_rng(seed)
    count = seed % 8 + 1
    odds, holds = rng.normal(0, 3, count), rng.normal(1, 2, count - 1)
    signs = np.array(list(product([1, -1], repeat=count)))
    changes = signs[:, 1:] != signs[:, :-1]
    scores = signs @ odds / 2 - changes @ holds
    best = scores.argmax()

    found = label_chain(odds, holds)

    assert found.signs.tolist() == signs[best].tolist()
    assert found.score == pytest.approx(scores[best])
    for margins, decisions in ((found.margins, signs), (found.link_margins, changes)):
        expected = [scores[best] - scores[d != d[best]].max() for d in decisions.T]
        assert margins == pytest.approx(expected)


def test_no_evidence_keeps_the_chain_as_it_is():
    assert label_chain(np.zeros(4), np.array([1.0, 0.0, 2.0])).signs.tolist() == [1, 1, 1, 1]
