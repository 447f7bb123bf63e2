"""From a study file, a preset or the form's answers to the list of runs. Nothing is asked or stored."""

import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, cast

from medprobe.checks.base import NONE
from medprobe.checks.registry import resolved
from medprobe.errors import InputError
from medprobe.files.folders import DATA
from medprobe.files.streams import open_text
from medprobe.literature.corpus.catalogue import MAX_NAME_LENGTH, checked_name
from medprobe.models.registry import MAX_CONCURRENCY, find_model, open_model
from medprobe.parsing.folding import fold
from medprobe.probes.associations.run import MAX_COUNT
from medprobe.probes.graph.probe import MAX_DEPTH, MAX_FANOUT
from medprobe.probes.prompts import read_overrides
from medprobe.records import SIZES, Association, Checks, Request
from medprobe.runs.encoding import to_json
from medprobe.runs.requests import validated
from medprobe.studies.records import Item, Price, Study
from medprobe.studies.tables import Table

FORMAT = 1
MAX_RUNS = 5_000
MAX_REPEATS = 100
MAX_REQUESTS = 10**9
MAX_FILE_CHARACTERS = 1_000_000
PRESET_NAMES = ("quick", "medg-krp", "hamed-lee")
PAPER_CONDITIONS = "paper-conditions"
ASSOCIATIONS = ("drug", "symptom", "gene")

_CHECKS = ("literature", "periods", "literal", "baseline", "reference", "judge", "embed_all")
_GRAPH = ("concepts", "size", "depth", "fanout", "refine")
_PARTS = {
    "graphs": (*_GRAPH, "models", "repeats", *_CHECKS),
    "associations": ("type", "types", "count", "disease", "models", "repeats", *_CHECKS),
    "abstracts": ("count", "corpus", "models", "repeats"),
}
_TOP = (
    *("format", "name", "preset", "models", "repeats", "max_requests", "concurrency", "prompts", "prices"),
    *("paper", "departures", "checks", *_PARTS, *_GRAPH, *_CHECKS),
)


def preset_text(name: str) -> str:
    """A preset as it ships: a study file that lacks only its models."""
    if name not in PRESET_NAMES:
        raise InputError(f"There is no preset {name[:60]!r}; choose {', '.join(PRESET_NAMES)}.")
    return (DATA / "studies" / f"{name}.toml").read_text(encoding="utf-8")


def preset_design(name: str) -> dict[str, Any]:
    return tomllib.loads(preset_text(name))


def paper_conditions() -> list[str]:
    """The 20 conditions of MedG-KRP."""
    return list(preset_design("medg-krp")["graphs"][0]["concepts"])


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


def with_choices(design: Mapping[str, Any], models: list[str] | None, checks: Mapping[str, str]) -> dict[str, Any]:
    """The design with these models and checks in place of its own, in every table."""
    chosen = {"models": models, **checks} if models else dict(checks)

    def without(value: Any) -> Any:
        return {k: v for k, v in value.items() if k not in chosen} if isinstance(value, dict) else value

    tables = {key: design[key] for key in (*_PARTS, "checks") if key in design}
    tables = {key: list(map(without, v)) if isinstance(v, list) else without(v) for key, v in tables.items()}
    return {**design, **tables, **chosen}


def study_from(
    design: Mapping[str, Any],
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
    own = Table(design, place, _TOP)
    own.whole("format", FORMAT)
    top = _over_preset(own)

    @cache
    def model_named(name: str) -> str:
        if allowed_models is not None and name not in allowed_models:
            raise InputError(f"{name[:100]!r} is not one of this server's models; choose those listed in Settings.")
        try:
            return find_model(name).name
        except InputError as error:
            raise InputError(f"In {place}, {name[:100]!r} names no model. {error}") from error

    items = _items(top, _prompts(top, folder), model_named)
    models = list(dict.fromkeys(item.model for item in items))
    return Study(
        name=(top.text("name") or place.removesuffix(".toml"))[:MAX_NAME_LENGTH],
        items=tuple(sorted(items, key=lambda item: (models.index(item.model), item.request.repeat))),
        endpoints={name: open_model(name).endpoint for name in models},
        max_requests=top.whole("max_requests", MAX_REQUESTS),
        concurrency=top.whole("concurrency", MAX_CONCURRENCY),
        prices=_prices(top, model_named),
        preset=top.text("preset"),
        paper=top.text("paper"),
        departures=tuple(top.texts("departures") or ()),
    )


def _over_preset(own: Table) -> Table:
    """The file's keys, with the preset's wherever it has none, and every shorthand moved to its table."""
    name = own.text("preset")
    preset = preset_design(name) if name else {}
    checks = Table(own.mapping("checks"), f"[checks] of {own.place}", _CHECKS).values
    checks = {key: own.values[key] for key in _CHECKS if key in own.values} | dict(checks)
    # The file's own checks outrank those in the preset's tables.
    for part in _PARTS:
        preset[part] = [{k: v for k, v in table.items() if k not in checks} for table in preset.get(part, ())]
    values = preset | dict(own.values) | {"checks": preset.get("checks", {}) | checks}
    if graph := {key: own.values[key] for key in _GRAPH if key in own.values}:
        if "graphs" in own.values:
            tables = [graph | dict(table.values) for table in own.tables("graphs", _PARTS["graphs"])]
        else:
            tables = [table | graph for table in preset["graphs"]]
        values["graphs"] = tables or [graph]
    return Table(values, own.place, _TOP)


def _items(top: Table, prompts: dict[str, str], model_named: Callable[[str], str]) -> list[Item]:
    items: dict[str, Item] = {}
    readers = {"graphs": _graphs, "associations": _associations, "abstracts": _abstracts}
    for part, keys in _PARTS.items():
        for table in top.tables(part, keys):
            if not (names := table.texts("models") or top.texts("models")):
                raise InputError(f'{top.place} names no models; add a line like models = ["ollama:llama3.2"].')
            models = list(dict.fromkeys(map(model_named, names)))
            repeats = table.whole("repeats", MAX_REPEATS) or top.whole("repeats", MAX_REPEATS) or 1
            checks = Checks(NONE, reference=NONE) if part == "abstracts" else _checks(top, table, model_named)
            for request in readers[part](table, models):
                for repeat in range(1, repeats + 1):
                    item = Item(validated(replace(request, repeat=repeat, prompts=prompts)), checks)
                    key = to_json(replace(item.request, concept=fold(item.request.concept or "")))
                    if items.setdefault(key, item).checks != checks:
                        raise InputError(
                            f"{table.place} asks for the same run as an earlier table, with other checks; keep one, "
                            "and use `medprobe check` for the other."
                        )
                if len(items) > MAX_RUNS:
                    raise InputError(f"{top.place} has more than the limit of {MAX_RUNS:,} runs; split the study.")
    if not items:
        raise InputError(f"{top.place} asks for nothing; add concepts, [[associations]] or [[abstracts]].")
    return list(items.values())


def _graphs(table: Table, models: list[str]) -> Iterator[Request]:
    if not (written := table.texts("concepts")):
        raise InputError(f'{table.place} names no concepts; add a line like concepts = ["Asthma", "Dementia"].')
    paper = paper_conditions()
    concepts = [concept for name in written for concept in (paper if name == PAPER_CONDITIONS else [name])]
    if (size := (table.text("size") or "paper").lower()) not in SIZES:
        raise table.wrong("size", f"one of {', '.join(SIZES)}")
    depth, fanout = table.whole("depth", MAX_DEPTH), table.whole("fanout", MAX_FANOUT)
    refine = table.flag("refine") is not False
    for model, concept in product(models, concepts):
        yield Request("graph", model, concept, depth or SIZES[size][0], fanout or SIZES[size][1], refine)


def _associations(table: Table, models: list[str]) -> Iterator[Request]:
    kinds = [*(table.texts("type") or ()), *(table.texts("types") or ())] or list(ASSOCIATIONS)
    if not set(kinds) <= set(ASSOCIATIONS):
        raise table.wrong("types" if "types" in table.values else "type", f"among {', '.join(ASSOCIATIONS)}")
    for model, kind in product(models, kinds):
        yield Request(
            "associations", model, table.text("disease"), association=cast(Association, kind), count=_count(table)
        )


def _abstracts(table: Table, models: list[str]) -> Iterator[Request]:
    pattern = table.text("corpus") or "Simulated by {model}"
    if len(models) > 1 and "{model}" not in pattern:
        raise table.wrong("corpus", "a name with {model} in it, since each model's abstracts are kept apart")
    room = max(1, MAX_NAME_LENGTH - len(pattern.replace("{model}", "")))
    for model in models:
        corpus = checked_name(pattern.replace("{model}", model[-room:]), model)
        yield Request("abstracts", model, corpus=corpus, count=_count(table))


def _count(table: Table) -> int:
    if (count := table.whole("count", MAX_COUNT)) is None:
        raise InputError(f"{table.place} does not say how many; add a line like count = 100.")
    return count


def _checks(top: Table, part: Table, model_named: Callable[[str], str]) -> Checks:
    own = {key: part.values[key] for key in _CHECKS if key in part.values}
    table = Table(top.mapping("checks") | own, top.place, _CHECKS)
    judge = table.text("judge")
    return resolved(
        Checks(
            literature=table.text("literature"),
            periods=", ".join(table.texts("periods") or ()) or None,
            literal=bool(table.flag("literal")),
            baseline=table.flag("baseline"),
            reference=table.text("reference"),
            judge=model_named(judge) if judge and judge != NONE else None,
            embed_all=bool(table.flag("embed_all")),
        )
    )


def _prompts(top: Table, folder: Path | None) -> dict[str, str]:
    if not (name := top.text("prompts")):
        return {}
    if folder is None:
        raise InputError(f"{top.place} names a prompts file, which cannot be opened from here; use `medprobe study`.")
    return read_overrides(folder / name)


def _prices(top: Table, model_named: Callable[[str], str]) -> dict[str, Price]:
    prices = {}
    for name, values in top.mapping("prices").items():
        if not isinstance(values, dict):
            raise top.wrong("prices", 'lines like "openai:gpt-4o" = { input = 2.5, output = 10 }')
        table = Table(values, f"the price of {name[:100]} in {top.place}", ("input", "output"))
        prices[model_named(name)] = Price(table.amount("input"), table.amount("output"))
    return prices
