import json

import pytest

from medprobe.cli.app import build_app


@pytest.fixture
def reviews(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        build_app()(["reviews", *arguments], standalone_mode=False)
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in arguments else printed

    return run


def test_preview_import_export_withdraw_and_undo(reviews, tmp_path):
    (tmp_path / "in.csv").write_text("condition,model,reviewer,accuracy,comprehensiveness\nGout,m,x,3,2\n")
    assert "accuracy 3, comprehensiveness 2\nRatings: 1 would be added" in reviews("import", "in.csv", "--dry-run")
    assert reviews("import", "in.csv", "--json")["added"] == 1
    assert '"Gout","m","x",3.0,2.0' in reviews("export", "-")
    assert not (tmp_path / "-").exists()
    assert reviews("withdraw", "--reviewer", "X", "--json") == {"withdrawn": 1, "number": 2}
    assert reviews("summary", "--json")["ratings"] == 0
    assert "Undid the withdrawal (1 rating" in reviews("undo", "2")
    assert "Undid the import of in.csv" in reviews("undo")
    assert [batch["undone"] for batch in reviews("history", "--json")["history"]] == [True, True]
