import random
from itertools import count, permutations

import pytest

from medprobe.errors import InputError
from medprobe.models.asking import Asker
from medprobe.models.base import Reply
from medprobe.models.registry import open_model
from medprobe.probes.abstracts.run import probe_abstracts
from medprobe.probes.base import ProbeContext
from medprobe.probes.graph.edges import control_pairs
from medprobe.probes.graph.probe import GRAPH
from medprobe.probes.graph.run import probe_graph
from medprobe.probes.prompts import prompt_set, read_overrides
from medprobe.records import Request
from tests.support.chat_server import ChatServer, completion, in_turn
from tests.support.scripted_world import MODEL, ever_new, question_of, says_yes, script


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MEDPROBE_CACHE", str(tmp_path / "cache"))


def asker_for(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    return Asker(open_model(MODEL))


def by_the_method(names, root, depth, fanout):
    """The method written out plainly, for names that differ in more than case."""
    nodes, edges, asked, level = [root], [], [], [root]
    for _ in range(depth):
        following = []
        for concept in level:
            for direction in ("causes", "effects"):
                asked.append((direction, concept))
                for name in list(dict.fromkeys(n for n in names(direction, concept) if n != concept))[:fanout]:
                    if name not in nodes:
                        nodes.append(name)
                        following.append(name)
                    edges.append((name, concept) if direction == "causes" else (concept, name))
        level = following
    return nodes, set(edges), asked


@pytest.mark.parametrize("seed", range(6))
def test_graph_and_questions_are_those_of_the_method(seed, monkeypatch):
    def names(direction, concept):
        chance = random.Random(f"{seed} {direction} {concept}")
        return [f"factor {letter}" for letter in chance.choices("abcdefghijkl", k=chance.randint(0, 5))]

    depth, fanout = 1 + seed % 3, 2 + seed % 2
    nodes, edges, expansions = by_the_method(names, "factor a", depth, fanout)
    with ChatServer(script(names)) as server:
        graph = probe_graph(asker_for(server, monkeypatch), prompt_set("chat"), "factor a", depth=depth, fanout=fanout)
    asked = [question_of(request) for request in server.requests]

    assert list(graph.nodes) == nodes
    assert sorted(graph.expansion_edges) == sorted(edges)
    assert set(graph.refinement_edges) == {pair for pair in permutations(nodes, 2) if says_yes(*pair)} - edges
    assert asked[: len(expansions)] == expansions
    assert sorted(asked[len(expansions) :]) == sorted(("edge", *pair) for pair in permutations(nodes, 2))


@pytest.mark.parametrize(("depth", "fanout", "nodes", "questions"), [(1, 3, 7, 2), (2, 2, 21, 10), (2, 3, 43, 14)])
def test_the_three_sizes(depth, fanout, nodes, questions, monkeypatch):
    with ChatServer(script(ever_new)) as server:
        asker = asker_for(server, monkeypatch)
        graph = probe_graph(asker, prompt_set("chat"), "root", depth=depth, fanout=fanout, refine=False)
    assert (len(graph.nodes), len(server.requests)) == (nodes, questions)
    assert "root cx causes root\n" in server.requests[1].text
    assert server.requests[0].body["temperature"] == 0.05


def test_names_fold_before_the_fanout_is_applied(monkeypatch):
    replies = in_turn("[breast  CANCER] [HER2+] [her2 +] [HER2-] [Age] [Alcohol]", "[AGE] [Bone-pain] [bone pain]")
    with ChatServer(replies) as server:
        asker = asker_for(server, monkeypatch)
        graph = probe_graph(asker, prompt_set("chat"), "Breast cancer", depth=1, fanout=3, refine=False)
    assert list(graph.nodes) == ["Breast cancer", "HER2+", "HER2-", "Age", "Bone-pain"]
    assert ("Breast cancer", "Age") in graph.expansion_edges


def test_an_unusable_reply_gets_three_attempts_and_never_becomes_a_no_or_half_a_name(monkeypatch):
    def reply(request):
        match question_of(request):
            case ("causes", _):
                return "[smoking]"
            case ("effects", _):
                return completion("[cough] [dysp]", "length")
            case ("edge", "smoking", _):
                return completion("[no]", "content_filter")
        return "It is hard to say."

    with ChatServer(reply) as server:
        asker = asker_for(server, monkeypatch)
        graph = probe_graph(asker, prompt_set("chat"), "emphysema", depth=1, fanout=3)
        assert len(server.requests) == 1 + 3 * 3
        probe_graph(asker, prompt_set("chat"), "emphysema", depth=1, fanout=3)
        assert len(server.requests) == 1 + 3 * 3
    assert list(graph.nodes) == ["emphysema", "smoking"]
    assert graph.unanswered_expansions == [("effects", "emphysema")]
    assert set(graph.answers.values()) == {("unanswered", None)}


def test_a_users_prompt_is_sent_as_written(tmp_path, monkeypatch):
    path = tmp_path / "prompts.toml"
    path.write_text('system = "Be brief."\ncauses = \'{"of": "{concept}", "n": {n}}\'\n', encoding="utf-8-sig")
    with ChatServer(in_turn("[none]")) as server:
        prompts = prompt_set("chat", read_overrides(path))
        probe_graph(asker_for(server, monkeypatch), prompts, "gout {n}", depth=1, fanout=2)
    assert server.requests[0].body["messages"] == [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": '{"of": "gout {n}", "n": 2}'},
    ]
    assert prompts.name.startswith("chat+custom")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [("edge = 'Is {cause} bad?'", "add {effect}"), ("cuases = '{concept}'", "unknown key"), ("edge: x", "not valid")],
)
def test_a_faulty_prompts_file_names_its_fault(tmp_path, text, complaint):
    (tmp_path / "p.toml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=complaint):
        read_overrides(tmp_path / "p.toml")


def test_the_control_set_shares_no_pair_with_the_gold_files(real_data):
    gold = {
        tuple(line.lower().split("\t")[2:4])
        for path in real_data.glob("gold/causes-*.tsv")
        for line in path.read_text(encoding="utf-8").splitlines()
    }
    assert len(set(control_pairs())) == 40
    assert not gold & {(cause.lower(), effect.lower()) for cause, effect in control_pairs()}


def test_abstracts_are_distinct_and_a_cut_off_one_is_left_out(monkeypatch):
    def reply(request):
        texts = [f"Study {request.number} {part} " + "of an invented disease " * 20 for part in "ab"]
        return completion("\n=====\n".join([*texts, texts[0], "This one is cut " * 30]), "length")

    with ChatServer(reply) as server:
        texts, unanswered = probe_abstracts(asker_for(server, monkeypatch), prompt_set("chat"), 25)
    assert (len(set(texts)), unanswered) == (25, 0)
    assert all(text.startswith("Study") for text in texts)


def test_a_model_that_repeats_one_abstract_is_not_asked_for_ever(monkeypatch):
    with ChatServer(in_turn("The same words again. " * 10 + "\n=====")) as server:
        texts, _ = probe_abstracts(asker_for(server, monkeypatch), prompt_set("chat"), 20)
    assert len(texts) == 1
    assert len(server.requests) <= 12


class Listing:
    """Stands in for a local model. Every name is new, and every pair gets a no."""

    name, endpoint, reads_logits, concurrency, warnings = "local:listing", "here", True, 1, ()

    def __init__(self):
        self.asked, self._numbers = [], count()

    def ask(self, prompts, seed, progress):
        for index, prompt in enumerate(prompts):
            self.asked.append(prompt)
            names = "" if prompt.yes_or_no else " ".join(f"[thing {next(self._numbers)}]" for _ in range(3))
            yield index, Reply(names or "no", probability=0.1)


def test_all_edges_are_shown_up_to_the_papers_size_and_then_the_nearest():
    model = Listing()
    graph = probe_graph(Asker(model), prompt_set("chat"), "Root", depth=3, fanout=3, refine=False)
    shown = [[line for line in each.messages[-1].content.splitlines() if " causes " in line] for each in model.asked]
    assert [len(lines) for lines in shown] == [min(3 * asked, 42) for asked in range(86)]
    last = [name for name, place in graph.nodes.items() if place.level == 2][-1]
    parent = graph.nodes[last].parent
    assert {f"{parent} causes {last}", f"Root causes {parent}", f"thing 252 causes {last}"} <= set(shown[-1])


def test_the_users_pairs_come_before_the_control_set_unless_that_is_already_answered():
    def answers_when_calibrated(concept):
        shown, request = [], Request("graph", concept=concept, depth=1, fanout=1)

        def show(findings):
            if (found := findings()).report.get("control"):
                shown.append(len(found.answers))

        GRAPH.run(request, ProbeContext(Asker(model), prompt_set("small"), show))
        return shown[0]

    model = Listing()
    assert [answers_when_calibrated("Gout"), answers_when_calibrated("Asthma")] == [6, 0]
    assert len(model.asked) == 2 * (2 + 6) + len(control_pairs())
