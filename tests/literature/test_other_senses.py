"""Which definitions take a gene's letters away from it."""

import pytest

from medprobe.literature.other_senses import redefined_symbols


@pytest.mark.parametrize(
    ("text", "redefined"),
    [
        ("Loss of adenomatous polyposis coli (APC) starts most colorectal cancers.", set()),
        ("Variants of the fragile histidine triad (FHIT) were rare.", set()),
        ("The fat mass and obesity-associated (FTO) gene was typed.", set()),
        ("Resistance to activated protein C (APC) causes thrombosis.", {"APC"}),
        ("We measured antigen-presenting cell (APC) gene expression.", {"APC"}),
    ],
)
def test_a_gene_spelled_out_under_an_earlier_name_is_still_the_gene(text, redefined):
    assert redefined_symbols(text) == redefined
