"""Reading releases from files and servers, and surviving their faults."""

import bz2
import gzip
import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from medprobe.checks.terms.run import ground_terms
from medprobe.claims import Term
from medprobe.errors import InputError, MedprobeError, StorageError
from medprobe.files.database import NewerFormatError
from medprobe.progress import silent
from medprobe.vocabulary.entries import decode, encode
from medprobe.vocabulary.lookup import term_details
from medprobe.vocabulary.releases.catalogue import find_release, installed_path, read_lines
from medprobe.vocabulary.releases.downloads import DOWNLOADS
from medprobe.vocabulary.releases.gene_files import read_gaf
from medprobe.vocabulary.releases.install import add_vocabulary, list_vocabularies, remove_vocabulary
from medprobe.vocabulary.releases.obo import read_obo
from medprobe.vocabulary.releases.obographs import read_obographs
from medprobe.vocabulary.releases.parsed import Parsed
from tests.support.vocabulary_files import gaf, obo

ITCH = 'id: SYMP:0000001\nname: invented itch\nsynonym: "made-up prickle" EXACT []'


def saved(folder, content, name="release"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def parse(text, prefix="SYMP"):
    parsed = Parsed()
    read_obo(text.splitlines(), parsed, prefix)
    return parsed


def test_obo_quoting_comments_and_modifiers():
    stanza = r"""id: SYMP:0000001 ! a comment
name: itch\, invented {source="x"} ! another
def: "A \"long\" \
definition." [url:http\://x]
synonym: "ouch! it itches" EXACT [] ! not part of it
synonym: "C9H8O4" RELATED FORMULA []
exact_synonym: "old style" []
synonym: "unscoped" []
xref: KEGG DRUG:D00109 "spaces"
xref: MESH:D011537 {source="x"}
is_a: SYMP:0000002 ! parent
alt_id: SYMP:0000003"""
    parsed = parse(obo(stanza, "id: UBERON:0000001\nname: imported") + "\n[Typedef]\nid: part_of\nname: part of\n")
    (entry,) = parsed.entries.values()
    assert entry.names == ["itch, invented", "ouch! it itches", "old style", "unscoped"]
    assert (entry.scopes, entry.definition) == ("NEER", 'A "long" definition.')
    assert (entry.xrefs, entry.parents, entry.alt_ids) == (["MESH:D011537"], ["SYMP:0000002"], ["SYMP:0000003"])
    assert (parsed.version, parsed.warnings) == ("2030-01-02", [])


def test_a_bad_line_is_a_warning_with_its_number(tmp_path):
    text = obo(ITCH + '\nsynonym: "never closed EXACT []\nrubbish', "name: no id", "id: SYMP:0000002\nname: second")
    installed = add_vocabulary("symp", saved(tmp_path, text))
    assert [warning.split(":")[0] for warning in installed.warnings] == ["Line 8", "Line 9", "Line 11"]
    assert installed.sentence == "Installed SYMP 2030-01-02 with 2 terms."


@pytest.mark.parametrize(
    "save",
    [
        lambda text: gzip.compress(text.encode()),
        lambda text: bz2.compress(text.encode()),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
    ],
)
def test_an_installed_release_is_used_at_once_however_it_was_saved(tmp_path, save):
    add_vocabulary("SYMP", saved(tmp_path, save(obo(ITCH))))
    (term,) = ground_terms([Term("Made-up prickle")], "symptom")
    assert (term.id, term.match) == ("SYMP:0000001", "synonym")


def test_an_obsolete_terms_synonyms_do_not_match(tmp_path):
    gone = 'id: SYMP:0000002\nname: obsolete tingle\nsynonym: "zzqx" EXACT []\nis_obsolete: true'
    gone += "\nreplaced_by: SYMP:0000001"
    add_vocabulary("symp", saved(tmp_path, obo(ITCH, gone)))
    (term,) = ground_terms([Term("zzqx", given_id="SYMP:0000002")], "symptom")
    assert (term.match, term.id_verdict) == ("none", "obsolete")
    assert term.id_note == "SYMP:0000002 is the obsolete term tingle, replaced by SYMP:0000001."


def test_removing_a_release_returns_to_the_bundled_one(tmp_path):
    installed = add_vocabulary("doid", saved(tmp_path, obo("id: DOID:1\nname: invented pox")))
    assert "bundled release has 11,454" in installed.warnings[0]
    assert term_details("DOID:2841") is None
    remove_vocabulary("doid")
    assert term_details("DOID:2841").name == "asthma"
    with pytest.raises(InputError):
        remove_vocabulary("doid")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no SYMP terms"),
        ("<html>Not found</html>", "web page"),
        (obo("id: DOID:1\nname: pox"), "holds DOID, not SYMP"),
        ("ontology: doid\n" + obo(ITCH), "holds DOID, not SYMP"),
        ('{"graphs": [{"nodes": [', "cut off"),
        ('{"a":' * 100_000, "nested too deeply"),
        ('{"nodes": []}', 'no "graphs"'),
        (gzip.compress(obo(ITCH).encode())[:-12], "cut off"),
        ("x" * 10_000_001, "limit"),
    ],
    ids=range(9),
)
def test_a_bad_file_leaves_the_old_release(tmp_path, content, message):
    before = add_vocabulary("symp", saved(tmp_path, obo(ITCH))).release
    with pytest.raises(InputError, match=message):
        add_vocabulary("symp", saved(tmp_path, content, "bad"))
    assert find_release("symp") == before


def test_a_name_never_becomes_a_path(tmp_path, home):
    with pytest.raises(InputError, match="no vocabulary called"):
        add_vocabulary("../symp", saved(tmp_path, obo(ITCH)))
    assert not home.exists()


def test_a_newer_format_is_refused_untouched(tmp_path):
    installed_path("symp").parent.mkdir(parents=True)
    content = gzip.compress(b'{"format": 99}\n')
    installed_path("symp").write_bytes(content)
    for action in (
        lambda: ground_terms([Term("cough")], "symptom"),
        lambda: add_vocabulary("symp", saved(tmp_path, obo(ITCH))),
        lambda: remove_vocabulary("symp"),
    ):
        with pytest.raises(NewerFormatError):
            action()
    assert installed_path("symp").read_bytes() == content


def test_a_damaged_release_is_named_and_can_be_replaced(tmp_path):
    installed_path("symp").parent.mkdir(parents=True)
    installed_path("symp").write_bytes(b"rubbish")
    with pytest.raises(StorageError, match="vocabulary remove symp"):
        ground_terms([Term("cough")], "symptom")
    assert [each.name for each in list_vocabularies() if each.problem] == ["symp"]
    add_vocabulary("symp", saved(tmp_path, obo(ITCH)))
    assert ground_terms([Term("invented itch")], "symptom")[0].match == "name"


def test_annotations_must_be_human_and_may_be_added_under_go(tmp_path):
    row = ("BRCA1", "involved_in", "GO:0006281")
    with pytest.raises(InputError, match="no human gene"):
        add_vocabulary("go-annotations", saved(tmp_path, gaf(row, taxon=10090)))
    installed = add_vocabulary("go", saved(tmp_path, gaf(row) + "half a row\n"))
    assert (installed.release.name, find_release("go").origin) == ("go-annotations", "bundled")
    assert installed.warnings[0].startswith("Line 4")


def test_real_symp_reads_the_same_from_obo_and_json(real_data):
    def terms(name):
        installed = add_vocabulary("symp", real_data / "ontologies" / name)
        assert (installed.sentence, installed.warnings) == ("Installed SYMP 2026-07-30 with 895 terms.", [])
        entries = map(decode, read_lines(installed.release).split("\n"))
        return {e.id: (sorted(zip(e.names, e.scopes, strict=True)), e.obsolete, sorted(e.parents)) for e in entries}

    from_obo = terms("symp.obo")
    assert from_obo == terms("symp.json.gz")
    assert sum(obsolete for _, obsolete, _ in from_obo.values()) == 125


def test_real_hgnc_table(real_data):
    installed = add_vocabulary("hgnc", real_data / "ontologies" / "hgnc_complete_set.txt.gz")
    assert (installed.release.version[:10], installed.warnings) == ("as of 2018", [])
    terms = ground_terms([Term("A1BGAS"), Term("alpha-1-B glycoprotein")], "gene")
    assert [term.id for term in terms] == ["HGNC:37133", "HGNC:5"]


@pytest.fixture
def mirror(monkeypatch):
    """Set `status`, `body` and `missing` (bytes announced but never sent) on the class."""

    class Mirror(BaseHTTPRequestHandler):
        status, body, missing = 200, obo(ITCH).encode(), 0

        def do_GET(self):
            self.send_response(self.status if self.path == "/symp.obo" else 404)
            self.send_header("Content-Length", str(len(self.body) + self.missing))
            self.end_headers()
            self.wfile.write(self.body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setenv("MEDPROBE_VOCABULARY_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield Mirror
        server.shutdown()


@pytest.mark.parametrize("fault", [{"status": 503}, {"missing": 50}, {"body": b"<html>Sign in</html>"}], ids=str)
def test_a_failed_download_leaves_the_old_release(mirror, fault):
    stages = []
    outcome = DOWNLOADS["symp"].install(lambda stage, done, total: stages.append(stage))
    assert outcome == "Installed SYMP 2030-01-02 with 1 terms."
    assert "Downloading symp.obo" in stages
    mirror.body = obo(ITCH, version="2031-01-01").encode()
    for name, value in fault.items():
        setattr(mirror, name, value)
    with pytest.raises(MedprobeError):
        DOWNLOADS["symp"].install(silent)
    assert find_release("symp").version == "2030-01-02"


_FUZZ = settings(max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
_TAGS = [
    "[Term]\nid: SYMP:0000001\n",
    "\nid: ",
    "\nname: ",
    "\nsynonym: ",
    "\ndef: ",
    "\nis_a: ",
    "\nxref: ",
    "\nrelationship: ",
]
_BITS = [*_TAGS, "\nnamespace: ", "GO:0000001", '"', "\\", "!", " {a=b}", "\t", "\x1f", "\n", " EXACT ", "x"]
_TEXT = st.lists(st.sampled_from(_BITS) | st.text(max_size=3), max_size=25).map("".join)
_KEYS = st.sampled_from(
    ["graphs", "nodes", "edges", "id", "lbl", "meta", "synonyms", "val", "pred", "sub", "obj", "type"]
)
_JSON = st.recursive(
    st.none() | st.integers() | _TEXT | st.just("SYMP:0000001"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=4),
    max_leaves=8,
)


def assert_storable(parsed):
    for entry in parsed.entries.values():
        line = encode(entry)
        assert "\n" not in line
        assert len(decode(line.encode().decode()).names) == len(entry.scopes)


@_FUZZ
@given(_TEXT)
def test_fuzzed_obo_gives_storable_terms(text):
    assert_storable(parse(obo(ITCH + text)))


@_FUZZ
@given(st.dictionaries(_KEYS, _JSON, max_size=4), _JSON)
def test_fuzzed_json_gives_storable_terms_or_a_refusal(node, other):
    parsed = Parsed()
    graph = {"nodes": [{"id": "SYMP:0000001", "lbl": "itch\ud800\t"} | node, other], "edges": [other], "meta": other}
    read_obographs(json.dumps({"graphs": [graph]}), parsed, "SYMP")
    with suppress(InputError):
        read_obographs(json.dumps(other), parsed, "SYMP")
    assert_storable(parsed)


@_FUZZ
@given(_TEXT, st.integers(0, 150))
def test_fuzzed_gaf_gives_three_fields_a_gene(noise, place):
    text = gaf(("BRCA1", "involved_in", "GO:0006281"))
    lines = read_gaf((text[:place] + noise + text[place:]).split("\n"), Parsed())
    assert all(line.count("\t") == 2 and "\n" not in line for line in lines)


def test_a_real_gaf_excerpt_gives_its_one_gene_with_processes(real_data):
    assert add_vocabulary("go-annotations", real_data / "ontologies" / "human-excerpt.gaf.gz").release.size == 1
