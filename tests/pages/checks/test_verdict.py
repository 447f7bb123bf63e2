"""The shared panel, on invented evidence."""

from streamlit.testing.v1 import AppTest

from tests.support.app import texts


def page():
    from dataclasses import replace

    import streamlit as st

    from medprobe.checks.verdict import decide
    from medprobe.claims import Claim, Evidence, Findings, Term
    from pages.widgets.checks.verdict import lead, problem_list, verdict_panel

    def claim(subject, relation, other, *evidence):
        found = Claim(Term(subject), relation, Term(other), facts=Findings(True, evidence))
        return replace(found, verdict=decide(found))

    claims = [
        claim("a", "causes", "b", Evidence("support", "fact", "Atlas", "a causes b")),
        claim(
            "c",
            "causes",
            "d",
            Evidence("reverse", "fact", "Wordless", "", can_flag=True, one_way=True),
            Evidence("reverse", "fact", "<i>Atlas</i>", "d <img src=x> c", url="javascript:alert(1)"),
        ),
        claim("e", "treated_by", "f", Evidence("harm", "fact", "Label", "f worsens e", can_flag=True)),
    ]
    lead(claims)
    problem_list(claims, "problems", lambda claim: st.session_state.update(opened=claim), quoted=1)
    verdict_panel(st.session_state.get("opened", claims[0]))


def test_harm_is_listed_first_and_a_problem_opens_on_its_quotable_evidence_as_text():
    app = AppTest.from_function(page, default_timeout=60).run()
    assert "Sources warn of harm in 1 of the model's 3 claims, agree with 1 and reverse 1." in texts(app)
    assert [button.label.split(" :")[0] for button in app.button] == ["f treats e", "c causes d"]
    assert "f worsens e" in texts(app)
    panel = app.button[1].click().run().get("html")[-1].proto.body
    assert panel.index("Sources say the reverse") < panel.index("d &lt;img src=x&gt; c") < panel.index("Wordless")
    assert not any(markup in panel for markup in ("<img", "<i>Atlas", "javascript:"))
