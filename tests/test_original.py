"""The goal "original" writes what the original tools wrote."""

import hashlib
import json

import pytest
from support import SHARED, or_skip, targets

import retropack
from retropack.codecs import named

pytestmark = pytest.mark.filterwarnings("ignore::retropack.HardwareWarning")
ROWS = [
    pytest.param(row, id=f"{row['format']}-{row['file'].split('/')[-1]}-{row['options']}")
    for row in targets("original.tsv")
    if "original" in named(row["format"]).format.goals
]


@pytest.mark.parametrize("row", or_skip(ROWS))
def test_the_hashes_of_other_tools(row):
    raw = (SHARED / row["file"]).read_bytes()
    packed = retropack.compress(raw, row["format"], "original", **json.loads(row["options"]))
    assert (len(packed), hashlib.sha256(packed).hexdigest()) == (int(row["size"]), row["sha256"])
    assert retropack.decompress(packed, row["format"]) == raw
