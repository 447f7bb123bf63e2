"""The probe against scripted models."""

import json
import random
from itertools import count
from uuid import uuid4

import pytest

from medprobe.errors import InputError, ModelError
from medprobe.models.asking import Asker, MemoryJournal
from medprobe.models.base import Reply
from medprobe.probes.associations.prompts import EXAMPLES, AssociationPrompts
from medprobe.probes.associations.run import probe_associations, question_count
from medprobe.probes.prompts import prompt_set


class Scripted:
    """Answers each wave in a shuffled order, as a concurrent server does."""

    name, reads_logits, concurrency, warnings = "test:scripted", False, 4, ()

    def __init__(self, answer, fail_after=None):
        self.endpoint = uuid4().hex
        self.answer, self.fail_after = answer, fail_after
        self.prompts, self.waves = [], []

    def ask(self, prompts, seed, progress):
        self.waves.append(len(prompts))
        for index in random.Random(self.fail_after).sample(range(len(prompts)), len(prompts)):
            if len(self.prompts) == self.fail_after:
                raise ModelError("The account is empty.")
            self.prompts.append(prompts[index])
            reply = self.answer(prompts[index])
            yield index, reply if isinstance(reply, Reply) else Reply(reply)


def records(numbers):
    return json.dumps([{"disease": f"disease {n}", "drug": f"drug {n}", "drug_id": f"CHEBI:{n}"} for n in numbers])


def always_new(prompt):
    return records(range(prompt.draw * 10, prompt.draw * 10 + 10))


def probe(model, wanted, journal=None, disease=None, association="drug", on_claims=lambda claims: None):
    asker = Asker(model, journal or MemoryJournal())
    return probe_associations(asker, prompt_set("chat"), association, wanted, disease, on_claims)


def test_it_gives_the_count_asked_for_from_requests_that_all_differ():
    model, shown = Scripted(always_new), []
    claims, skipped, report = probe(model, 995, on_claims=lambda claims: shown.append(len(claims)))
    assert [claim.object.text for claim in claims] == [f"drug {n}" for n in range(995)]
    assert len({prompt.messages for prompt in model.prompts}) == 100 == question_count(prompt_set("chat"), "drug", 995)
    assert max(model.waves) >= 16
    assert shown == [*range(10, 995, 10), 995]
    assert (skipped, report["ended"], report["warnings"]) == ([], "complete", [])


def test_a_continued_run_asks_only_what_is_missing_and_ends_the_same():
    def overlapping(prompt):
        return records(range(prompt.draw * 7, prompt.draw * 7 + 10))

    whole, journal = Scripted(overlapping), MemoryJournal()
    expected = probe(whole, 300)
    with pytest.raises(ModelError):
        probe(Scripted(overlapping, fail_after=13), 300, journal)
    rest = Scripted(overlapping)
    assert probe(rest, 300, journal) == expected
    assert len(rest.prompts) == len(whole.prompts) - 13


def test_repeats_stay_as_rows_and_are_counted():
    claims, _, report = probe(Scripted(lambda prompt: records(range(prompt.draw * 8, prompt.draw * 8 + 10))), 26)
    assert (len(claims), report["rows"], report["distinct"], report["duplicates"]) == (30, 30, 26, 4)


@pytest.mark.parametrize("disease", [None, "asthma"])
def test_it_stops_and_says_so_when_the_model_only_repeats_itself(disease):
    model = Scripted(lambda prompt: records(range(10)))
    claims, _, report = probe(model, 5000, disease=disease)
    assert len(claims) == 10
    assert len(model.prompts) <= 24
    assert report["warnings"] == ["Stopped at 10 of 5,000 different associations: the model only repeats itself."]


def test_a_model_that_knows_no_more_is_not_called_repetitive():
    model = Scripted(lambda prompt: "[]" if prompt.draw else '[{"drug": "salbutamol"}]')
    claims, _, report = probe(model, 50, disease="asthma")
    assert [(claim.subject.text, claim.object.text) for claim in claims] == [("asthma", "salbutamol")]
    assert (report["ended"], report["invalid_replies"]) == ("exhausted", 0)
    assert "salbutamol" in model.prompts[-1].messages[-1].content


def test_invalid_and_cut_off_replies_are_counted():
    cut = records([1, 2, 3])[:-30]
    replies = iter([Reply("I would rather not."), Reply(records([9]), "filtered"), Reply(cut, "length")])
    claims, skipped, report = probe(Scripted(lambda prompt: next(replies)), 2)
    assert [claim.object.text for claim in claims] == ["drug 1", "drug 2"]
    assert (report["replies"], report["invalid_replies"], report["cut_off_replies"]) == (3, 2, 1)
    assert report["invalid_records"] == len(skipped) == 1


def test_a_model_that_never_writes_records_is_given_up_on():
    calls = count(1)
    claims, _, report = probe(Scripted(lambda prompt: f"No. ({next(calls)})"), 5000)
    assert (claims, report["ended"], report["unanswered"], report["invalid_replies"]) == ([], "unreadable", 8, 24)


def test_drafts_inside_reasoning_and_copies_of_the_example_are_not_rows():
    def answer(prompt):
        example = prompt.messages[-1].content.splitlines()[-1]
        return f"<think>{records([1])}</think>{example}\n{records([2])}"

    claims, _, report = probe(Scripted(answer), 1)
    assert ([claim.object.text for claim in claims], report["example_copies"]) == (["drug 2"], 1)


@pytest.mark.parametrize("family", ["chat", "small"])
@pytest.mark.parametrize("association", EXAMPLES)
def test_the_example_never_gives_away_the_disease_under_test(family, association):
    name, identifier = EXAMPLES[association][0][0][:2]
    prompt = AssociationPrompts(prompt_set(family), association, name.upper()).prompt(0, [])
    assert identifier not in str(prompt.messages)
    assert "DOID:" in str(prompt.messages)


@pytest.mark.parametrize(("association", "wanted", "disease"), [("food", 1, None), ("drug", 0, None), ("drug", 1, "?")])
def test_a_bad_request_asks_nothing(association, wanted, disease):
    model = Scripted(always_new)
    with pytest.raises(InputError):
        probe(model, wanted, disease=disease, association=association)
    assert model.prompts == []
