import medprobe
from tests.support.app import open_app, rerun, texts

CLAIMS = """disease,disease_id,drug
asthma,DOID:9351,salbutamol
gout,DOID:13189,zzqx
"""


def test_the_table_has_verdicts_with_a_filter_and_the_given_id_beside_the_right_one():
    run_id = medprobe.verify(text=CLAIMS, literature="none").id
    app = open_app("associations", run=run_id)
    table = app.dataframe[0].value
    assert [list(cell) for cell in table["Verdict"]] == [["✓ Sources agree"], ["? Term not recognised"]]
    assert list(table["Disease id given"]) == ["DOID:9351", "DOID:13189"]
    assert list(table["Right disease id"]) == ["DOID:2841", "DOID:13189"]
    assert "Terms recognised <b>75%</b>" in texts(app)
    app.session_state[f"associations.verdicts.{run_id}"] = ["unknown"]
    assert list(rerun(app).dataframe[0].value["Drug"]) == ["zzqx"]
