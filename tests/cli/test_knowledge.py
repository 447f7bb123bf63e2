"""The commands for sources of facts, as a user types them."""

from tests.cli.test_reference import medprobe  # noqa: F401


def test_a_table_of_ones_own_changes_verdicts_until_it_is_removed(medprobe, tmp_path):  # noqa: F811
    (table := tmp_path / "ours.csv").write_text("subject,relation,object\nzorb,causes,quux\n", encoding="utf-8")
    (claims := tmp_path / "claims.txt").write_text("zorb causes quux\n", encoding="utf-8")

    def status():
        return medprobe("verify", claims, "--literature", "none")["claims"][0]["verdict"]["status"]

    assert status() == "unknown"
    assert medprobe("knowledge", "add", "ours", table)["content"] == "1 fact"
    assert status() == "supported"
    listed = {source["name"]: source for source in medprobe("knowledge", "list")["sources"]}
    assert [listed[name]["installed"] for name in ("gbd", "ours", "medquad")] == [True, True, False]
    assert listed["contraindications"]["licence"] == "None stated"
    medprobe("knowledge", "remove", "ours")
    assert status() == "unknown"
    assert {"knowledge", "reader"} <= {row["name"] for row in medprobe("download")["downloads"]}
