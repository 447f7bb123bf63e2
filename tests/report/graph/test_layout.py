from medprobe.claims import CAUSES, Claim, Term
from medprobe.probes.graph.replay import replay_steps
from medprobe.probes.verify.placing import nodes_of_claims
from medprobe.report.graph.edges import confident, control_threshold
from medprobe.report.graph.layout import columns_of, layers_of
from medprobe.runs import store


def test_causes_lie_left_of_what_they_cause_and_a_tree_has_no_crossing():
    links = [(1, 0), (2, 0), (0, 3), (0, 4), (5, 2), (6, 1), (7, 2), (4, 8), (3, 9), (4, 10)]
    column = columns_of(11, links)
    assert all(column[effect] - column[cause] == 1 for cause, effect in links)
    row = {slot: place for slots in layers_of(column, links).columns for place, slot in enumerate(slots)}
    beside = [(one, other) for one in links for other in links if column[one[0]] == column[other[0]]]
    assert not any(row[a] < row[c] and row[b] > row[d] for (a, b), (c, d) in beside)


def test_claims_from_elsewhere_are_placed_around_their_best_connected_name():
    pairs = [("smoking", "Emphysema"), ("emphysema", "cough"), ("dust", "EMPHYSEMA"), ("x", "y")]
    nodes = nodes_of_claims([Claim(Term(a), CAUSES, Term(b)) for a, b in pairs], None)
    assert [(n.term.text, n.role) for n in nodes[:4]] == [
        ("Emphysema", "root"),
        ("smoking", "cause"),
        ("cough", "effect"),
        ("dust", "cause"),
    ]


def test_an_example_replays_to_its_whole_graph_and_hides_only_unsure_additions():
    run = store.load_run("example-smollm2-1.7b-asthma-medium-graph")
    steps = replay_steps(run)
    assert (steps[0].nodes, steps[-1].nodes, steps[-1].claims) == (run.nodes[:1], run.nodes, run.claims)
    for step in steps:
        assert {t.text for c in step.claims for t in (c.subject, c.object)} <= {n.term.text for n in step.nodes}
    threshold = control_threshold(run)
    hidden = [claim for claim in run.claims if claim not in confident(run.claims, threshold)]
    assert hidden
    assert all(claim.origin == "refinement" and 0.5 < claim.probability <= threshold for claim in hidden)
