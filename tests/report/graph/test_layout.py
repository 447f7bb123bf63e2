import random

from medprobe.claims import CAUSES, Claim, Term
from medprobe.probes.graph.replay import replay_steps
from medprobe.probes.verify.placing import nodes_of_claims
from medprobe.records import Node
from medprobe.report.graph.edges import confident, control_threshold
from medprobe.report.graph.layout import positions
from medprobe.runs import store


def grown(seed):
    chance, nodes = random.Random(seed), [Node(Term("root"))]
    for parent in nodes:
        for role in ("cause", "effect") * (parent.level < 2):
            for _ in range(chance.choice([0, 2, 3, 3])):
                nodes.append(Node(Term(f"n{len(nodes)}"), parent.level + 1, parent.term.text, role))
    return nodes


def test_nodes_never_move_or_collide_and_causes_lie_left_of_what_they_cause():
    for nodes in map(grown, range(30)):
        final = positions(nodes)
        assert len(set(final.values())) == len(nodes)
        assert all(positions(nodes[:count]).items() <= final.items() for count in range(len(nodes)))
        for node in nodes[1:]:
            assert (final[node.term.text][0] < final[node.parent][0]) == (node.role == "cause")


def test_claims_from_elsewhere_are_placed_around_their_best_connected_name():
    pairs = [("smoking", "Emphysema"), ("emphysema", "cough"), ("dust", "EMPHYSEMA"), ("x", "y")]
    nodes = nodes_of_claims([Claim(Term(a), CAUSES, Term(b)) for a, b in pairs], None)
    assert [(n.term.text, n.role) for n in nodes[:4]] == [
        ("Emphysema", "root"),
        ("smoking", "cause"),
        ("cough", "effect"),
        ("dust", "cause"),
    ]
    assert len(set(positions(nodes).values())) == 6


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
