"""The literature behind one claim, and the choice of a source."""

import html
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from medprobe.checks.comention import words
from medprobe.checks.context import NCBI_KEY
from medprobe.checks.registry import COMENTION
from medprobe.claims import Claim, LiteratureStatus
from medprobe.errors import InputError, MedprobeError
from medprobe.literature.corpus.catalogue import add_files
from medprobe.literature.corpus.downloads import DOWNLOADS
from medprobe.literature.passages import Passage, Sentence
from medprobe.literature.periods import period_title
from medprobe.literature.pubmed.query import DISCLAIMER_URL, query_link, record_link
from medprobe.literature.reading import Evidence
from medprobe.literature.sources import NONE, PUBMED, STARTER, list_sources
from medprobe.progress import Progress
from medprobe.records import Run
from medprobe.runs.passages import access, evidence_for
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import session_keys
from pages.widgets.shared.tasks import saved_upload, task_button

DISCLAIMER = f"[NCBI's disclaimer and copyright notice]({DISCLAIMER_URL})"

_BADGES: dict[LiteratureStatus, str] = {
    "enriched": ":blue-badge[:material/join_inner: {}]",
    "mentioned": ":gray-badge[:material/article: {}]",
    "not_found": ":orange-badge[:material/search_off: {}]",
    "too_rare": ":gray-badge[:material/question_mark: {}]",
    "not_checked": ":gray-badge[:material/remove: {}]",
}
# The two terms differ in their underline as well as in colour.
_HIGHLIGHTS = {
    "subject": "background:rgba(86,180,233,.3);border-bottom:2px solid #0072B2",
    "object": "background:rgba(230,159,0,.3);border-bottom:2px dotted #D55E00",
}
_PASSAGES_OPEN = 3
_CLAIMS_REMEMBERED = 50


def source_labels() -> dict[str, str]:
    """The sources that can serve as evidence, with their names for a menu."""
    labels = {
        source.name: f"{source.name} ({words.records(source.corpus.records)})" if source.corpus else "Live PubMed"
        for source in list_sources()
    }
    return labels | {NONE: "None (no papers)"}


def source_note(name: str) -> None:
    """What choosing this source means, and above all what it sends."""
    if name == PUBMED:
        st.caption(f"{words.SENT_TO_PUBMED} A claim takes one to two seconds. {DISCLAIMER}.")
    elif source := next((source for source in list_sources() if source.name == name), None):
        st.caption(plain(f"{source.description.rstrip('.')}. Nothing leaves this computer."))


def starter_offer() -> None:
    offer = DOWNLOADS[STARTER]
    task_button("Get the starter corpus", f"download.{STARTER}", offer.install, icon=":material/download:")
    st.caption(plain(f"{offer.title}. {offer.size}, taken from {offer.origin}."))


def source_choice_notes(name: str, key: str, choose: Callable[[str], None]) -> None:
    """Under the menu of sources: what the chosen one means, or the ways to get one."""
    source_note(name)
    if name == NONE:
        st.button("Use live PubMed", key=f"{key}.live", on_click=choose, args=(PUBMED,), icon=":material/public:")
        st.caption(words.SENT_TO_PUBMED)
        if set(source_labels()) == {PUBMED, NONE}:
            starter_offer()


def evidence_panel(run: Run, claim: Claim) -> None:
    """The claim's status, counts by period with PMIDs, and best sentences as far as its source is at hand."""
    result, report = claim.literature, COMENTION.checked_report(run)
    badge = _BADGES[result.status].format(words.STATUS_WORDS[result.status])
    st.markdown(f"**Literature** {badge}", help=words.STATUS_MEANINGS[result.status])
    if result.count is None:
        waiting = "The check has not reached this claim yet." if run.info.state == "running" else None
        st.caption(plain(result.note or waiting or "No literature source was used for this run."))
        return
    st.markdown(plain(words.count_sentence(claim)))
    if result.note:
        st.caption(plain(result.note))
    counts = st.container()
    evidence = _sentences(run, claim) if result.count else None
    with counts:
        _counts(claim, report["period_records"] if report else {}, evidence or Evidence())
    if result.query:
        with st.expander("The query sent to PubMed"):
            st.code(result.query, language=None, wrap_lines=True)
        asked = plain(f"Asked on {result.asked_on}.")
        st.caption(f"[Open this search on PubMed]({query_link(result.query)}). {asked} {DISCLAIMER}.")
    source = f" Source: {words.source_title(report)}." if report and not result.query else ""
    st.caption(plain(words.CO_MENTION + source))


def _counts(claim: Claim, period_records: Mapping[str, int | None], evidence: Evidence) -> None:
    result = claim.literature
    outside = result.outside | evidence.outside
    earlier = {label: count for label, count in outside.items() if label.startswith("before")}
    lines = ["| Period | Records | PMIDs |", "|:--|--:|:--|"]
    for label, count in {**earlier, **result.periods, **outside}.items():
        period = plain(period_title(label))
        links = ", ".join(f"[{plain(pmid)}]({record_link(pmid)})" for pmid in result.pmids.get(label, ())[:3])
        if period_records.get(label) == 0:
            lines.append(f"| {period} | – | The source has no records of these years |")
        else:
            lines.append(f"| {period} | {'not checked' if count is None else f'{count:,}'} | {links} |")
    if result.count:
        st.markdown("\n".join(lines))
        if result.query:
            st.caption("PubMed counts a paper in two periods if it appeared online in one and in print in the next.")
    if retracted := result.retracted or evidence.retracted:
        st.caption(f"Left out as retracted: {words.records(retracted)}.")


def _sentences(run: Run, claim: Claim) -> Evidence | None:
    reach = access(run)
    key = f"{run.info.id}|{reach}|{run.info.versions.get('literature')}|{words.claim_title(claim)}|{claim.literature}"
    # A failure is remembered too, or every click on the page would wait for PubMed again.
    known: dict[str, Evidence | str] = st.session_state.setdefault("evidence.known", {})
    if reach == "none":
        st.caption("The sentences can be shown once the check has finished.")
        return None
    if key not in known and (reach == "missing_corpus" or (reach == "pubmed" and run.info.recorded)):
        st.caption("No sentences can be shown, because the abstracts behind these counts are not on this computer.")
        help_ = "Sends these PMIDs, or the query below, to NCBI."
        if not claim.literature.pmids or not st.button("Fetch them from PubMed", key=f"fetch.{hash(key)}", help=help_):
            return None
    if key not in known:
        if len(known) >= _CLAIMS_REMEMBERED:
            del known[next(iter(known))]
        with st.spinner("Reading the abstracts" if reach.endswith("corpus") else "Fetching abstracts from PubMed"):
            try:
                known[key] = evidence_for(run, claim, api_key=session_keys().get(NCBI_KEY))
            except MedprobeError as error:
                known[key] = str(error)
    if isinstance(evidence := known[key], str):
        st.warning(plain(f"No sentences can be shown. {evidence}"), icon=":material/cloud_off:")
        if st.button("Try again", key=f"again.{hash(key)}"):
            del known[key]
            st.rerun()
        return None
    _passages(evidence, claim.literature.count or 0)
    if reach == "changed_corpus":
        st.caption("The corpus has changed since these counts were made; the sentences come from it as it is now.")
    elif reach == "missing_corpus":
        st.caption(f"Fetched from PubMed. {DISCLAIMER}.")
    return evidence


def _passages(evidence: Evidence, count: int) -> None:
    if not evidence.passages:
        st.caption("No title or abstract that was read has both terms. PubMed also matches authors' keywords.")
    for passage in evidence.passages[:_PASSAGES_OPEN]:
        _passage(passage)
    if more := evidence.passages[_PASSAGES_OPEN:]:
        with st.expander(f"{len(more)} more"):
            for passage in more:
                _passage(passage)
    if evidence.passages and evidence.read < count:
        st.caption(f"Chosen from {evidence.read:,} of the {words.records(count)}.")


def _marked(sentence: Sentence) -> str:
    return "".join(
        f'<mark style="color:inherit;padding:0;font-weight:600;{_HIGHLIGHTS[role]}">{html.escape(text)}</mark>'
        if role
        else html.escape(text)
        for text, role in sentence.pieces()
    )


def _passage(passage: Passage) -> None:
    with st.container(border=True, gap="xsmall"):
        st.html(f'<div style="font-size:.92rem">{" […] ".join(map(_marked, passage.sentences))}</div>')
        link = f"[PMID {passage.pmid}]({record_link(passage.pmid)})" if passage.pmid else None
        st.caption(" · ".join(filter(None, [plain(passage.title), str(passage.year or "no year"), link])))
        badges = [f":violet-badge[{plain(passage.label)}]"] if passage.label else []
        if not passage.same_sentence:
            badges.append(":gray-badge[In different sentences]")
        for kind, cues in (("Negating", passage.negating), ("Hedging", passage.hedging)):
            if cues:
                badges.append(f":orange-badge[{kind} wording: {plain(', '.join(cues[:2]))}]")
        if badges:
            worded = passage.negating or passage.hedging
            st.markdown(" ".join(badges), help="Words in the sentence, not a verdict on the claim." if worded else None)


def import_files(
    name: str,
    uploads: Sequence[UploadedFile],
    paths: Sequence[Path],
    progress: Progress,
    *,
    description: str | None = None,
    simulated_by: str | None = None,
) -> str:
    """Add uploads and local files to a corpus, and say what happened under the names that the user knows."""
    saved = {saved_upload(upload): upload.name for upload in uploads}

    def with_own_names(message: str) -> str:
        for path, own in saved.items():
            message = message.replace(path.name, own)
        return message

    try:
        report = add_files(name, [*saved, *paths], progress, description=description, simulated_by=simulated_by)
    except InputError as error:
        raise InputError(with_own_names(str(error))) from error
    sentences = [words.import_sentence(file) for file in report.files if not file.already_added]
    size = f"The corpus {report.corpus.name} has {words.records(report.corpus.records)}."
    return with_own_names(" ".join([*sentences, *report.warnings, size]))
