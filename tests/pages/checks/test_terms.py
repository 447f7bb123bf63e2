from streamlit.testing.v1 import AppTest

from medprobe.corrections import list_corrections
from medprobe.runs.indexing import build_indexes
from pages.widgets.shared.safe_text import plain


def panel_page():
    from medprobe.checks.terms.run import ground_terms
    from medprobe.claims import Term
    from pages.widgets.checks.terms import term_panel

    term_panel(ground_terms([Term("athsma", given_id="DOID:2841")], "disease")[0], "disease", lambda: None)


def report_page():
    from medprobe.checks.terms.run import check_terms
    from medprobe.claims import Claim, Term
    from pages.widgets.checks.terms import vocabulary_report

    claims = [
        Claim(Term("Asthma", given_id="DOID:9351"), "has_symptom", Term(text)) for text in ("Cough", "cough", "zzqx")
    ]
    vocabulary_report(check_terms(claims)[1])


def press(page, label):
    next(button for button in page.button if button.label == label).click().run()


def test_accepting_a_candidate_and_undoing_it():
    build_indexes()
    page = AppTest.from_function(panel_page, default_timeout=120).run()
    page.toggle[0].set_value(True).run()
    page.text_input[0].set_value("asthma").run()
    page.radio[0].set_value("DOID:2841").run()
    press(page, "Use this term")
    assert not page.exception
    assert plain("You matched this to asthma (DOID:2841).") in [each.value for each in page.markdown]
    press(page, "Undo my correction")
    assert list_corrections() == []


def test_the_report_offers_symp_and_counts_on_either_basis():
    page = AppTest.from_function(report_page, default_timeout=120).run()
    assert page.button[0].label.startswith("Download SYMP")
    assert list(page.dataframe[0].value["n"]) == [3, 3]
    page.radio[0].set_value("pairs").run()
    assert list(page.dataframe[0].value["n"]) == [2, 2]
    assert not page.exception
