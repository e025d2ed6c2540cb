import random

import pytest
from endgame_support import false_claims
from support import variants_with_quick

import engine


@pytest.mark.parametrize(
    "variant", variants_with_quick("american", "turkish", "international", "russian", "frisian", "antidraughts")
)
def test_no_search_that_is_cut_short_claims_what_the_tables_deny(built, variant):
    database = built(variant, 3 if engine.get_variant(variant).orthogonal else 4)
    proofs, false = false_claims(database, 1500, random.Random(12))
    assert (proofs > 150, false) == (True, [])
