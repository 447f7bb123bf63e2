"""A user's own table as a source of facts. The rows are invented."""

import pytest

import medprobe
from medprobe.errors import InputError
from medprobe.runs.store import load_run
from tests.cli.test_reference import medprobe as command  # noqa: F401
from tests.evidence.test_catalogue import facts_in

TRUE = ("zorb", "causes", "quux")


@pytest.mark.parametrize(
    ("heading", "good", "bad"),
    [
        ("label", "true", "false"),
        ("Label", "TRUE", "look-alike"),
        ("label", "true", "shuffled"),
        ("label", "true", ""),
        ("label", "", "false"),
        ("gold", "1", "0"),
        ("status", "checked", "unproven"),
        ("verdict", "supported", "unknown"),
        ("notes", "from the guideline", "myth"),
        ("label,answer", "true,yes", "true,no"),
    ],
)
def test_a_row_that_its_file_calls_false_or_unsettled_is_no_fact(add_source, heading, good, bad):
    info = add_source("ours", f"subject,relation,object,{heading}\nfrob,causes,blorp,{bad}\nzorb,causes,quux,{good}\n")
    assert facts_in("ours") == {TRUE}
    assert "Left out 1 row that the file calls false or unsettled (line 2)." in info.notes


def test_a_label_that_is_a_category_and_an_answer_that_is_a_denial_leave_nothing_out(add_source):
    add_source("ours", "subject,relation,object,label,answer\nfrob,causes,blorp,skin,no\nzorb,causes,quux,lung,yes\n")
    assert facts_in("ours") == {TRUE, ("frob", "not_causes", "blorp")}


def test_a_table_with_no_true_row_is_refused(add_source):
    with pytest.raises(InputError, match="every row false"):
        add_source("ours", "subject,relation,object,label\nfrob,causes,blorp,false\n")


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "json", "graphml", "dot"])
def test_of_an_export_only_the_supported_claims_are_facts(add_source, own_facts, tmp_path, suffix):
    own_facts(TRUE)
    result = medprobe.verify(text="zorb -> quux\nfrob -> blorp", literature="none", reference="none")
    add_source("again", result.export(tmp_path / f"export.{suffix}").read_bytes(), f"again.{suffix}")
    assert facts_in("again") == {TRUE}


def test_rows_of_an_unknown_relation_are_named(add_source):
    [note] = add_source("ours", "subject,relation,object\nzorb,causes,quux\nzzqx,glorps at,gout\n").notes
    assert note.startswith("1 row (line 3) can decide nothing")
    assert "“glorps at”" in note


def test_correcting_a_term_does_not_lose_ones_own_fact_on_it(own_facts, command):  # noqa: F811
    own_facts(("gout", "should_avoid", "Zorbex"))
    command("vocabulary", "correct", "Zorbex", "CHEBI:47426", "--kind", "drug")
    text = "subject,relation,object\ngout,treated_by,Zorbex"
    [claim] = load_run(medprobe.verify(text=text, literature="none", reference="none").id).claims
    assert claim.object.corrected
    assert ("ours", "harm") in {(item.source, item.stance) for item in claim.verdict.evidence}
