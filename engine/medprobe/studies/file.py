"""From a study file, a preset or the form's answers to the list of runs. Nothing is asked or stored."""

import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, create_model

from medprobe.checks.base import NONE, Option
from medprobe.checks.registry import all_options, resolved
from medprobe.errors import InputError
from medprobe.evidence.stance.network import BUILTIN
from medprobe.files.folders import DATA
from medprobe.files.streams import open_text
from medprobe.literature.corpus.catalogue import MAX_NAME_LENGTH
from medprobe.models.registry import MAX_CONCURRENCY, find_model, open_model
from medprobe.parsing.folding import fold
from medprobe.probes.graph.probe import GraphTable
from medprobe.probes.prompts import own_family, read_overrides
from medprobe.probes.registry import all_probes
from medprobe.probes.study_tables import Flag, ModelsTable, ProbeTable, Table, Text, Texts, as_list, whole
from medprobe.records import Checks
from medprobe.runs.encoding import to_json
from medprobe.runs.requests import validated, with_aid
from medprobe.studies.records import Item, Price, Study

FORMAT = 1
MAX_RUNS = 5_000
MAX_REQUESTS = 10**9
MAX_FILE_CHARACTERS = 1_000_000
PRESET_NAMES = ("quick", "medg-krp", "hamed-lee")

Design = Mapping[str, Any]
ModelNamed = Callable[[str], str]

# The keys of [[graphs]] that may also stand at the top.
_GRAPH_KEYS = [key for key in GraphTable.model_fields if key not in ModelsTable.model_fields]


def _joined(value: object) -> object:
    """A text such as the periods may be written as a list."""
    return ", ".join(value) if isinstance(value, list) and all(isinstance(each, str) for each in value) else value


_Amount = Annotated[float, Field(ge=0, lt=1e12, description="a number that is not negative")]
_OPTION_TYPES = {
    str: Annotated[Text, BeforeValidator(_joined)],
    bool: Flag,
    int: Annotated[int, Field(description="a whole number")],
    float: Annotated[float, Field(description="a number", allow_inf_nan=False)],
}


class _PriceTable(Table):
    input: _Amount
    output: _Amount


class _TopTable(ModelsTable):
    format: int = whole(FORMAT, default=FORMAT)
    name: Text = ""
    preset: Text = ""
    max_requests: int = whole(MAX_REQUESTS, default=0)
    concurrency: int = whole(MAX_CONCURRENCY, default=0)
    prompts: Text = ""
    paper: Text = ""
    departures: Texts = Field(default_factory=list)
    checks: dict[str, Any] = Field({}, description="a table, headed [checks]")
    prices: dict[str, dict[str, Any]] = Field(
        {}, description='a table, headed [prices], of lines like "openai:gpt-4o" = { input = 2.5, output = 10 }'
    )


@cache
def _checks_table(options: tuple[Option, ...]) -> type[Table]:
    fields: dict[str, Any] = {option.name: (_OPTION_TYPES[option.type], None) for option in options}
    return create_model("ChecksTable", __base__=Table, **fields)


def _check_keys() -> list[str]:
    return [option.name for option in all_options()]


def _headings() -> list[str]:
    return [probe.study_table.heading for probe in all_probes() if probe.study_table]


def _only(values: Design, keys: Collection[str]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key in keys and value is not None}


def _without(values: Any, keys: Collection[str]) -> Any:
    """Of a table or a list of tables. Anything else is left for validation to refuse."""
    if isinstance(values, list):
        return [_without(table, keys) for table in values]
    return {key: value for key, value in values.items() if key not in keys} if isinstance(values, dict) else values


def preset_text(name: str) -> str:
    """A preset as it ships: a study file that lacks only its models."""
    if name not in PRESET_NAMES:
        raise InputError(f"There is no preset {name[:60]!r}; choose {', '.join(PRESET_NAMES)}.")
    return (DATA / "studies" / f"{name}.toml").read_text(encoding="utf-8")


def preset_design(name: str) -> dict[str, Any]:
    return tomllib.loads(preset_text(name))


def read_design(path: Path, place: str | None = None) -> dict[str, Any]:
    """A study file's content, not yet checked."""
    place = place or path.name
    with open_text(path) as stream:
        text = stream.read(MAX_FILE_CHARACTERS + 1)
    if len(text) > MAX_FILE_CHARACTERS:
        raise InputError(f"{place} is over the limit of {MAX_FILE_CHARACTERS:,} characters; split the study.")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        cause = str(error)[:200] if isinstance(error, tomllib.TOMLDecodeError) else "a value is too long or too deep"
        fix = "replace its curly quotes with straight ones" if {"\u201c", "\u201d"} & set(text) else "mend it there"
        raise InputError(f"{place} is not valid TOML: {cause}; {fix}.") from error


def read_study(path: Path) -> Study:
    return study_from(read_design(path), path.name, folder=path.parent)


def with_choices(design: Design, models: list[str] | None, checks: Mapping[str, Any]) -> dict[str, Any]:
    """The design with these models and checks in place of its own, in every table."""
    chosen = {"models": models, **checks} if models else dict(checks)
    tables = {key: _without(value, chosen) for key, value in _only(design, [*_headings(), "checks"]).items()}
    return {**design, **tables, **chosen}


def study_from(
    design: Design,
    place: str = "the study",
    *,
    folder: Path | None = None,
    allowed_models: Collection[str] | None = None,
) -> Study:
    """Check a design, down to the names of its corpora, so that no mistake is found after questions were paid for.

    Files can be named only with a `folder` to find them in, and with `allowed_models` no other model can be.
    """
    if type(version := design.get("format")) is int and version > FORMAT:
        raise InputError(f"{place} is in format {version}, and this medprobe reads {FORMAT}; upgrade medprobe.")
    other_keys = [*_headings(), *_GRAPH_KEYS, *_check_keys()]
    design = _over_preset(design, _TopTable.read(design, place, other_keys), place)
    top = _TopTable.read(design, place, other_keys)
    if top.prompts and folder is None:
        raise InputError(f"{place} names a prompts file, which cannot be opened from here; use `medprobe study`.")
    prompts = read_overrides(folder / top.prompts) if folder and top.prompts else {}

    @cache
    def model_named(name: str) -> str:
        if allowed_models is not None and name not in allowed_models:
            raise InputError(f"{name[:100]!r} is not one of this server's models; choose those listed in Settings.")
        try:
            return find_model(name).name
        except InputError as error:
            raise InputError(f"In {place}, {name[:100]!r} names no model. {error}") from error

    items = _distinct(_items(design, place, prompts, model_named, folder), place)
    models = list(dict.fromkeys(item.model for item in items))
    prices = {name: _PriceTable.read(top.prices[name], f"the price of {name[:100]} in {place}") for name in top.prices}
    return Study(
        name=(top.name or place.removesuffix(".toml"))[:MAX_NAME_LENGTH],
        items=tuple(sorted(items, key=lambda item: (models.index(item.model), item.request.repeat))),
        endpoints={name: open_model(name).endpoint for name in models},
        max_requests=top.max_requests or None,
        concurrency=top.concurrency or None,
        prices={model_named(name): Price(price.input, price.output) for name, price in prices.items()},
        preset=top.preset or None,
        paper=top.paper or None,
        departures=tuple(top.departures),
    )


def _over_preset(design: Design, own: _TopTable, place: str) -> Design:
    """The file's keys, with the preset's wherever it has none, and every shorthand moved to its table."""
    preset = preset_design(own.preset) if own.preset else {}
    for values, where in ((_only(design, _check_keys()), place), (own.checks, f"[checks] of {place}")):
        _checks_table(tuple(all_options())).read(values, where)
    checks = _only(design, _check_keys()) | own.checks
    # The file's own checks outrank those in the preset's tables.
    preset |= {heading: _without(preset.get(heading, []), checks) for heading in _headings()}
    merged = {**preset, **design, "checks": preset.get("checks", {}) | checks}
    if graph := _only(design, _GRAPH_KEYS):
        if "graphs" in design:
            merged["graphs"] = [graph | table for table, _ in _tables(design, "graphs", place)] or [graph]
        else:
            merged["graphs"] = [table | graph for table in preset["graphs"]] or [graph]
    return merged


def _tables(design: Design, heading: str, place: str) -> Iterator[tuple[dict[str, Any], str]]:
    """Every [[heading]] table with its place; a lone one may be headed [heading]."""
    tables = as_list(design.get(heading, []))
    for number, table in enumerate(tables, 1):
        if not isinstance(table, dict):
            raise InputError(f"{heading!r} in {place} must be a table, headed [[{heading}]].")
        yield table, f"[[{heading}]]{f' number {number}' if len(tables) > 1 else ''} of {place}"


def _with_paths(table: ProbeTable, place: str, folder: Path | None) -> ProbeTable:
    """No message repeats a name that is no file's, since it could be a misplaced API key."""
    paths = {}
    for key in table.files:
        if name := getattr(table, key):
            if folder is None:
                raise InputError(f"{place} names a file, which cannot be opened from here; use `medprobe study`.")
            if not (folder / name).is_file():
                raise InputError(f"{key!r} in {place} names no file; give its path from the study file's folder.")
            paths[key] = str(folder / name)
    return table.model_copy(update=paths)


def _items(
    design: Design, place: str, prompts: dict[str, str], model_named: ModelNamed, folder: Path | None
) -> Iterator[tuple[Item, str]]:
    """Each run that a table asks for, with that table's place."""
    for probe in all_probes():
        if probe.study_table is None:
            continue
        check_keys = _check_keys() if probe.gives_claims else []
        for values, where in _tables(design, probe.study_table.heading, place):
            table = probe.study_table.read(_only(design, ModelsTable.model_fields) | values, where, check_keys)
            table = _with_paths(table, where, folder)
            if not table.models:
                raise InputError(f'{place} names no models; add a line like models = ["ollama:llama3.2"].')
            checks = Checks(NONE, reference=NONE)
            if probe.gives_claims:
                checks = _checks(design["checks"] | _only(values, check_keys), where, model_named)
            # An exam checks nothing, but its aid may quote the study's corpus.
            literature = checks.literature if probe.gives_claims else design["checks"].get("literature")
            for request in table.requests(list(dict.fromkeys(map(model_named, table.models))), where):
                family = table.prompt_family.lower() or None
                if family and family == own_family(open_model(request.model or "")):
                    family = None
                for aid, repeat in product(table.aid, range(1, table.repeats + 1)):
                    asked = replace(request, repeat=repeat, prompts=prompts, prompt_family=family)
                    yield Item(validated(with_aid(asked, aid, literature)), checks), where


def _distinct(asked: Iterator[tuple[Item, str]], place: str) -> list[Item]:
    items: dict[str, Item] = {}
    for item, where in asked:
        key = to_json(replace(item.request, concept=fold(item.request.concept or "")))
        if items.setdefault(key, item).checks != item.checks:
            raise InputError(
                f"{where} asks for the same run as an earlier table, with other checks; keep one, "
                "and use `medprobe check` for the other."
            )
        if len(items) > MAX_RUNS:
            raise InputError(f"{place} has more than the limit of {MAX_RUNS:,} runs; split the study.")
    if not items:
        tables = " or ".join(f"[[{heading}]]" for heading in _headings() if heading != "graphs")
        raise InputError(f"{place} asks for nothing; add concepts, {tables}.")
    return list(items.values())


def _checks(values: Design, place: str, model_named: ModelNamed) -> Checks:
    options = all_options()
    chosen = _checks_table(tuple(options)).read(values, place).model_dump(exclude_unset=True)
    for option in options:
        if option.names_model and chosen.get(option.name, NONE) not in (NONE, BUILTIN):
            chosen[option.name] = model_named(chosen[option.name])
    return resolved(Checks().changed(chosen))
