from itertools import pairwise

import pytest

from prsearch.releases import version_of


@pytest.mark.parametrize(
    ("tag", "family", "is_final"),
    [
        ("v2.3.1", "v", True),
        ("2.3", "", True),
        ("v2", "v", True),
        ("v2.3.1.post1", "v", True),
        ("kiln-util-0.7.1", "kiln-util-", True),
        ("h2-0.3.1", "h2-", True),
        ("client/v3/v3.5.0", "client/v3/v", True),
        ("REL_16_2", "REL_", True),
        ("@kiln/core@1.4.0", "@kiln/core@", True),
        ("v2.3.0rc1", "v", False),
        ("v2.3.0b2", "v", False),
        ("v2.3.0.dev0", "v", False),
        ("kiln-1.0.0-alpha.6", "kiln-", False),
        ("REL_16_BETA1", "REL_", False),
    ],
)
def test_a_tag_has_a_family_and_may_be_final(tag, family, is_final):
    assert (version_of(tag).family, version_of(tag).is_final) == (family, is_final)


def test_versions_compare_in_order():
    tags = ["v1.9", "v1.10.0.dev0", "v1.10.0a1", "v1.10b1", "v1.10.0rc2", "v1.10.0rc10", "v1.10"]
    tags += ["v1.10.0.post1", "v1.10.1"]

    assert all(version_of(low) < version_of(high) for low, high in pairwise(tags))
