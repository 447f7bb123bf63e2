import pytest

from medprobe.vocabulary.releases.obo import read_obo
from medprobe.vocabulary.releases.parsed import Parsed


@pytest.mark.parametrize(
    "line", ['synonym: "3"-shaped mark" EXACT []', 'synonym: "a "b" c" EXACT []', 'synonym: "a EXACT [X:1 "b"]']
)
def test_a_stray_quote_leaves_no_stump(line):
    parsed = Parsed()
    read_obo(
        ["[Term]", "id: SYMP:0000001", "name: sign", line, r'synonym: "\"4\" mark" EXACT [X:1 "b"]'], parsed, "SYMP"
    )
    assert parsed.entries["SYMP:0000001"].names == ["sign", '"4" mark']
    assert [warning[:7] for warning in parsed.warnings] == ["Line 4:"]
