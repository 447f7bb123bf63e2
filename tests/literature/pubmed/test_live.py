import json
import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medprobe.claims import Term
from medprobe.errors import InputError, Stopped
from medprobe.literature.mentions import wording_of
from medprobe.literature.pubmed import harvest, http
from medprobe.literature.pubmed.http import PubMedError
from medprobe.literature.pubmed.query import group_of, query_link, query_of
from medprobe.literature.pubmed.replies import read_search
from medprobe.literature.sources import corpus_info
from tests.literature.samples import ambiguous, check, claim, names, result
from tests.support.pubmed_server import Fault, Paper, pubmed_server

PAPERS = [
    Paper(1, 2015, "Gout and knee pain.", online_year=2014),
    Paper(2, 2021, "Knee pain in gout."),
    Paper(3, 2021, "Gout and knee pain, made up.", types=("Retracted Publication",)),
    Paper(4, 2010, "Myocardial infarction in gout."),
    *(Paper(100 + n, 2012, "Asthma.") for n in range(20)),
    *(Paper(200 + n, 2018, "Fever.") for n in range(20)),
]
KEY = "0123456789abcdef-not-a-real-key"


@pytest.fixture
def server(monkeypatch, unhurried):
    with pubmed_server(PAPERS, monkeypatch) as stand_in:
        yield stand_in


def for_pairs(fault):
    return lambda parameters: fault if ") AND (" in parameters.get("term", "") else None


def test_counts_statuses_and_periods(server):
    claims, report = check(
        [claim("gout", "knee pain"), claim("asthma", "fever"), claim("heart attack", "gout")], "pubmed"
    )
    often, never, synonym = (each.literature for each in claims)
    assert (often.status, often.count, often.asked_on) == ("enriched", 2, date.today().isoformat())
    assert often.expected == pytest.approx(3 * 2 / 43)
    # The paper that was online in 2014 and printed in 2015 is in two periods, and once in the total.
    assert often.periods == {"2009-2014": 1, "2015-2019": 1, "2020-2024": 1}
    assert often.pmids["2020-2024"] == ["2"]
    assert parse_qs(urlsplit(query_link(often.query)).query)["term"] == [often.query]
    assert (never.status, synonym.count) == ("not_found", 1)
    assert (report["records"], report["period_records"]["2015-2019"], report["warnings"]) == (43, 21, [])


def test_few_requests_with_the_root_first(server):
    claims = [
        claim("asthma", "fever"),
        claim("gout", "knee pain"),
        claim("knee pain", "gout"),
        claim("gout", "nothing"),
    ]
    heard = []
    first, _ = check(claims, "pubmed", first="Gout", on_result=lambda row, _: heard.append(row))
    assert heard == [1, 2, 3, 0]
    # Five terms, two pairs, the periods of the one pair that has records, and four sizes of PubMed.
    assert len(server.received) == len(set(server.searches)) == 5 + 2 + 3 + 4
    assert check(claims, "pubmed")[0] == first
    assert len(server.received) == 14


def test_shuffles_only_on_request(server):
    claims = [claim(*pair) for pair in (("gout", "knee pain"), ("asthma", "fever"), ("heart attack", "cough"))]
    assert check(claims, "pubmed")[1]["overall"]["chance"] is None
    assert 0 < check(claims, "pubmed", baseline=True)[1]["overall"]["chance"]["coverage"]["n"] <= 3


def test_a_damaged_cache_is_rebuilt(server, tmp_path):
    result("pubmed", "asthma", "fever")
    for file in (tmp_path / "cache").rglob("*"):
        if file.is_file():
            file.write_bytes(b"damaged" * 500)
    assert result("pubmed", "asthma", "fever").count == 0
    asked = len(server.received)
    result("pubmed", "asthma", "fever")
    assert len(server.received) == asked


def test_a_phrase_missing_from_the_index_is_searched_as_adjacent_words(server):
    server.unindexed = {"knee pain"}
    found = result("pubmed", "gout", "knee pain")
    assert found.count == 2
    assert '"knee pain"[tiab:~0]' in found.query


def test_unknown_words_and_stopwords_are_never_a_count(server):
    server.unknown_words = {"zzqx", "gonorrhoea"}
    assert [result("pubmed", word, "gout").count for word in ("zzqx", "WAS")] == [None, None]
    assert '("gonorrhea"[tiab])' in result("pubmed", "gonorrhoea", "gout").query


def test_a_term_within_the_other_is_not_asked(server):
    found = result("pubmed", "pain", "knee pain")
    assert (found.status, server.received) == ("not_checked", [])
    assert result("pubmed", "heart attack", "myocardial infarction").count == 0


@settings(derandomize=True, deadline=None)
@given(
    st.text()
    | st.lists(st.sampled_from(['"', "[", "]", "(", ")", " OR ", " NOT ", "*", "#1", "gout", "\uff02", "&"])).map(
        "".join
    )
)
def test_no_text_can_change_a_query(text):
    if group := group_of(wording_of(Term(text), "concept", names, ambiguous)):
        phrase = r'"[^\W_]+(?: [^\W_]+)*"\[tiab\]'
        assert re.fullmatch(rf'\({phrase}(?: OR {phrase})*\) NOT "retracted publication"\[pt\]', query_of([group]))


def reply(**fields):
    return json.dumps({"esearchresult": {"count": "7", "idlist": [], **fields}}).encode()


FAULTS = {
    "error with a raw newline": Fault(body=b'{"esearchresult":{"ERROR":"Search Backend failed:\nException"}}'),
    "error in XML": Fault(body=b"<eSearchResult><ERROR>Backend failed</ERROR></eSearchResult>"),
    "error beside a count": Fault(body=reply(ERROR="failed")),
    "limit inside a 200": Fault(body=b'{"error":"API rate limit exceeded","count":"5","limit":"3"}'),
    "misread field": Fault(body=reply(querytranslation='"gout"[All Fields]')),
    "ignored bracket": Fault(body=reply(warninglist={"outputmessages": ["("]})),
    "dropped word": Fault(body=reply(errorlist={"phrasesnotfound": ["other"]})),
    "half the JSON": Fault(body=reply()[:-4]),
    "half the XML": Fault(body=b"<eSearchResult><Count>7</Count><RetMax>"),
    "short body": Fault(body=reply(), cut_off=True),
    "empty body": Fault(),
    "server error": Fault(502),
    "overlong": Fault(414),
    "redirect": Fault(302, headers={"Location": "/esearch.fcgi?term=gout[tiab]"}),
    "long pause": Fault(429, headers={"Retry-After": "3600"}),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_failure_is_never_a_count_and_is_not_remembered(server, name):
    server.fault_for = for_pairs(FAULTS[name])
    [failed], report = check([claim("gout", "knee pain")], "pubmed")
    assert (failed.literature.status, failed.literature.count) == ("not_checked", None)
    assert failed.literature.note
    assert len(report["warnings"]) == 1
    server.fault_for = lambda _: None
    assert result("pubmed", "gout", "knee pain").count == 2


def test_a_passing_fault_is_tried_again_and_a_failed_period_is_not_zero(server):
    server.faults += [Fault(500), Fault(body=reply(), cut_off=True)]
    server.fault_for = lambda parameters: Fault(500) if "AND 2015:2019" in parameters["term"] else None
    found = result("pubmed", "gout", "knee pain")
    assert (found.count, found.periods) == (2, {"2009-2014": 1, "2015-2019": None, "2020-2024": 1})


def test_real_replies(server, real_data):
    real = {file.name: file.read_bytes() for file in (real_data / "pubmed" / "eutils").iterdir()}
    plain = read_search(real["esearch3.xml"])
    assert (plain.count, len(plain.pmids), plain.altered) == (2651, 6, False)
    for name in ("esearch1.xml", "esearch8.xml", "esearch_phrasesnotfound.json", "pubmed3.html", "rate_limit_429.json"):
        server.fault_for = for_pairs(Fault(body=real[name]))
        assert result("pubmed", "gout", "knee pain", periods="2015", literal=True).count is None
    server.fault_for = lambda _: None
    server.faults.append(Fault(429, real["rate_limit_429.json"], {"Retry-After": "0"}))
    assert result("pubmed", "asthma", "fever").count == 0


def test_retry_after_is_honoured_and_explained(server):
    server.faults.append(Fault(429, headers={"Retry-After": "1"}))
    stages = set()
    assert result("pubmed", "asthma", "fever", progress=lambda stage, *_: stages.add(stage)).count == 0
    assert server.received[1].arrived - server.received[0].arrived >= 0.99
    assert any("pause" in stage for stage in stages)


def test_an_unreachable_pubmed_is_reported_once(monkeypatch, unhurried):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("MEDPROBE_PUBMED_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        claims, report = check([claim("gout", f"pain {n}") for n in range(30)], "pubmed")
    assert {each.literature.status for each in claims} == {"not_checked"}
    [warning] = report["warnings"]
    assert "cannot be reached" in warning


@pytest.mark.parametrize(("fault", "requests"), [(Fault(delay=3), 1), (Fault(500), 9)])
def test_a_silent_or_broken_pubmed_is_not_asked_for_every_claim(server, monkeypatch, fault, requests):
    monkeypatch.setattr(http, "REPLY_SECONDS", 1.0 if fault.delay else 20)
    server.fault_for = lambda _: fault
    _, report = check([claim(f"gout {n}", "pain") for n in range(30)], "pubmed")
    assert len(server.received) == requests
    assert "again later" in report["warnings"][0]


@pytest.mark.parametrize("fault", ["unreachable", "timeout"])
def test_a_reset_or_a_slow_reply_is_tried_again_once_pubmed_has_answered(server, monkeypatch, fault):
    failing, connect = iter([False, True, False, True, True]), socket.create_connection

    def reset_some(*arguments, **options):
        if next(failing, False):
            raise ConnectionResetError
        return connect(*arguments, **options)

    if fault == "timeout":
        monkeypatch.setattr(http, "REPLY_SECONDS", 1.0)
        server.faults += [None, Fault(delay=2)]
    else:
        monkeypatch.setattr(socket, "create_connection", reset_some)
    [checked], report = check([claim("gout", "knee pain")], "pubmed")
    assert (checked.literature.count, report["warnings"]) == (2, [])


def test_after_an_outage_the_unchecked_are_counted_and_an_uncounted_period_has_no_figure(server):
    server.fault_for = lambda parameters: Fault(403) if "AND 2015:2019" in parameters["term"] else None
    claims = [claim("asthma", "fever"), claim("gout", "knee pain"), claim("HF", "cough"), claim("cough", "gout")]
    claims, report = check(claims, "pubmed")
    assert [each.literature.count for each in claims] == [0, 2, None, None]
    [warning] = report["warnings"]
    assert "Not checked: 2 of 4 claims. A period's count is missing for 1 of 4 claims" in warning
    periods = report["overall"]["periods"].values()
    assert [period["coverage"]["value"] for period in periods] == [0.5, None, None]
    assert [period.get("uncounted", False) for period in periods] == [False, True, True]


def test_the_key_is_sent_in_the_body_and_kept_nowhere(server, tmp_path):
    http.set_contact_email("someone@example.org")
    outcomes = [check([claim("gout", "knee pain")], "pubmed", api_key=KEY)]
    server.faults.append(Fault(400, json.dumps({"error": "API key invalid", "api-key": KEY}).encode()))
    outcomes.append(check([claim("asthma", "fever")], "pubmed", api_key=KEY))
    assert "rejected the API key" in outcomes[1][1]["warnings"][0]
    assert {(r.parameters["api_key"], r.parameters["email"], r.parameters["tool"]) for r in server.received} == {
        (KEY, "someone@example.org", "medprobe")
    }
    assert KEY not in repr(outcomes) + repr([request.path for request in server.received])
    assert not any(KEY.encode() in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    result("pubmed", "cough", "fever")
    assert "api_key" not in server.received[-1].parameters


def test_eight_runs_at_once_stay_within_three_requests_a_second(monkeypatch, tmp_path):
    monkeypatch.setenv("MEDPROBE_CACHE", str(tmp_path / "cache"))
    script = (
        "from tests.literature.samples import result; print(flush=True); print(result('pubmed', input(), 'xyz').count)"
    )
    with pubmed_server(PAPERS, monkeypatch) as server, ThreadPoolExecutor(6) as pool:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        children = [subprocess.Popen([sys.executable, "-c", script], **pipes) for _ in range(2)]
        for child in children:
            child.stdout.readline()
        counts = pool.map(lambda n: result("pubmed", f"one {n}", f"other {n}").count, range(6))
        for number, child in enumerate(children):
            print(f"child {number}", file=child.stdin, flush=True)
        assert [*counts, *(int(child.communicate()[0]) for child in children)] == [0] * 8
    assert len(server.received) >= 15
    assert server.most_in_a_second() <= 3


def test_a_query_past_the_cap_is_fetched_whole_and_resumes(monkeypatch, unhurried):
    monkeypatch.setattr(harvest, "SEARCH_CAP", 300)
    papers = [Paper(n, 2016, "Gout pain.", entered=f"{1990 + n % 30}/0{1 + n % 9}/15") for n in range(1, 701)]

    def stop_early(stage, done, total):
        if stage.startswith("Fetching") and done >= 200:
            raise Stopped

    with pubmed_server([*papers, Paper(999, 2016, "Asthma.")], monkeypatch) as server:
        server.cap = 300
        with pytest.raises(Stopped):
            harvest.add_query("c", "gout", stop_early)
        assert 200 <= corpus_info("c").records < 700
        done = harvest.add_query("c", "gout")
        fetched = [pmid for request in server.received for pmid in request.parameters.get("id", "").split(",") if pmid]
    assert (done.corpus.records, done.warnings, len(fetched)) == (700, [], 700)
    assert result("c", "gout", "pain").count == 700


@pytest.mark.parametrize("query", ['asthma OR "knee pain"[tiab]', '("Knee pain"[tiab] OR asthma) NOT fever'])
def test_a_synonym_that_pubmed_lacks_is_named_and_the_rest_is_fetched(server, query):
    server.unindexed = {"knee pain"}
    done = harvest.add_query("c", query)
    assert done.corpus.records == 20
    assert "knee pain" in done.warnings[0].lower()


def test_a_query_that_cannot_be_fetched_as_asked_says_so(server, monkeypatch):
    server.unknown_words = {"zzqx"}
    for query, options, cause in (
        ("gout AND zzqx", {}, "zzqx"),
        ("(gout OR fever) NOT zzqx[tiab]", {}, "zzqx"),
        ("cough", {}, "no record"),
        ("asthma", {"limit": 5}, "20 records"),
    ):
        with pytest.raises(InputError, match=cause):
            harvest.add_query("c", query, **options)
    server.fault_for = lambda parameters: Fault(body=b"<PubmedArticleSet><PubmedArt") if "id" in parameters else None
    with pytest.raises(PubMedError, match="cut off"):
        harvest.add_query("c", "gout")
    server.fault_for, server.cap = lambda _: None, 15
    monkeypatch.setattr(harvest, "SEARCH_CAP", 15)
    assert harvest.add_query("c", "asthma").warnings == ["5 of the 20 records could not be listed or fetched."]
