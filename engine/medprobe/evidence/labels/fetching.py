"""Choosing one label among the hundreds that name a drug, and keeping it for a week."""

import json
import re
from dataclasses import asdict, replace
from datetime import date, timedelta
from typing import Any

from medprobe.errors import InputError
from medprobe.evidence.labels import openfda
from medprobe.evidence.labels.naming import Drug, drug_named, holds_just
from medprobe.evidence.labels.openfda import LabelUnavailableError, quoted
from medprobe.evidence.labels.records import SECTIONS, Label
from medprobe.files.cache import Cache

_CACHE = Cache("labels")
_FRESH_FOR = timedelta(days=7)
_GENERIC, _ROUTE, _PRODUCT = "openfda.generic_name", "openfda.route", "spl_product_data_elements"
_SOLD = {"HUMAN PRESCRIPTION DRUG": "prescription", "HUMAN OTC DRUG": "over the counter"}
_ON_PRESCRIPTION = quoted("openfda.product_type.exact", "HUMAN PRESCRIPTION DRUG")
_FROM_MAKER = "openfda.is_original_packager:true"
# From the strictest filter to none. A repackager's copy often lags behind the maker's.
_PREFERRED = ((_ON_PRESCRIPTION, _FROM_MAKER), (_ON_PRESCRIPTION,), (_FROM_MAKER,), ())
# The warnings of a cream or of eye drops are not those of the drug.
_USUAL_ROUTES = ("ORAL", "SUBCUTANEOUS", "INTRAVENOUS", "INTRAMUSCULAR")
_MOST_NAMES, _MOST_LABELS = 12, 5
_WORDS_IN_PRODUCT = 6

Record = dict[str, Any]


def fetch_label(name: str, route: str | None = None) -> Label:
    """The drug's current label; without a `route`, that of the form which is swallowed, if there is one.

    When openFDA cannot be reached, an older copy is given with a `warning`.
    """
    drug, route = drug_named(name), route.strip().upper() if route else None
    key = (openfda.address(), drug.name.lower(), route)
    kept = _kept(key)
    if kept and date.today() - date.fromisoformat(kept.fetched) < _FRESH_FOR:
        return kept
    try:
        label = _look_up(drug, name, route)
    except LabelUnavailableError as error:
        if kept:
            return replace(kept, warning=f"{error} This copy was fetched on {kept.fetched}.")
        raise
    _CACHE.put([(key, json.dumps(asdict(label)).encode())])
    return label


def _kept(key: object) -> Label | None:
    if (stored := _CACHE.get([key])[0]) is None:
        return None
    fields: Record = {
        name: tuple(each) if isinstance(each, list) else each for name, each in json.loads(stored).items()
    }
    return Label(**fields)


def _look_up(drug: Drug, written: str, route: str | None) -> Label:
    if not (names := _generic_names(drug, written)):
        return _unfiled(drug)
    search = f"({' OR '.join(quoted(f'{_GENERIC}.exact', name) for name in names[:_MOST_NAMES])})"
    routes = openfda.counted_values(search, _ROUTE)
    if route and route not in routes:
        known = ", ".join(routes).lower() or "none"
        raise InputError(f"No label of {drug.name} has the route {route.lower()}; its routes are: {known}.")
    route = route or next((each for each in (*_USUAL_ROUTES, *routes) if each in routes), None)
    by_route = [quoted(f"{_ROUTE}.exact", route)] if route else []
    for filters in _PREFERRED:
        if records := openfda.newest(" AND ".join((search, *by_route, *filters)), _MOST_LABELS):
            label = _label_of(max(records, key=lambda record: _standing(record, drug)), drug)
            return replace(
                label, other_routes=tuple(each.lower() for each in routes if each.lower() not in label.routes)
            )
    return _unfiled(drug)


def _generic_names(drug: Drug, written: str) -> list[str]:
    """The first hit for a drug is often a combination, so the names are listed first and only its own are kept."""
    search = " AND ".join(quoted(_GENERIC, ingredient) for ingredient in drug.ingredients)
    if names := openfda.counted_values(search, _GENERIC):
        return [name for name in names if holds_just(name, drug)]
    # A brand that medprobe does not know. Its commonest content is taken for the brand's own.
    return openfda.counted_values(quoted("openfda.brand_name", written), _GENERIC)[:1]


def _standing(record: Record, drug: Drug) -> tuple[bool, bool, str]:
    """The right number of ingredients, then the originator's label before a generic's, then the newest."""
    is_original = any(number.startswith(("NDA", "BLA")) for number in _listed(record, "application_number"))
    return (
        len(_listed(record, "substance_name")) == len(drug.ingredients),
        is_original,
        str(record.get("effective_time")),
    )


def _unfiled(drug: Drug) -> Label:
    """Most labels lack openFDA's own fields. Their list of contents opens with the product, and ends with fillers."""
    for record in openfda.newest(quoted(_PRODUCT, drug.name), 2 * _MOST_LABELS):
        opening = _opening(record)
        if f"{opening.lower()} ".startswith(f"{drug.name.lower()} ") and not re.search(r"(?i),| and ", opening):
            return _label_of(record, drug)
    raise InputError(f"openFDA has no label of {drug.name} alone; check the spelling, or try its US name or brand.")


def _texts(value: object) -> list[str]:
    return [each for each in value if isinstance(each, str)] if isinstance(value, list) else []


def _listed(record: Record, field: str) -> list[str]:
    filed = record.get("openfda")
    return _texts(filed.get(field)) if isinstance(filed, dict) else []


def _opening(record: Record) -> str:
    return " ".join(" ".join(_texts(record.get(_PRODUCT))).split()[:_WORDS_IN_PRODUCT])


def _label_of(record: Record, drug: Drug) -> Label:
    def first(field: str) -> str | None:
        return next(iter(_listed(record, field)), None)

    day = re.fullmatch(r"(\d{4})(\d\d)(\d\d)", str(record.get("effective_time")))
    set_id = re.fullmatch(r"[0-9A-Fa-f-]{36}", str(record.get("set_id") or first("spl_set_id")))
    return Label(
        drug=drug.name,
        product=first("brand_name") or first("generic_name") or f"{_opening(record)} …",
        ingredients=tuple(name.lower() for name in _listed(record, "substance_name")),
        routes=tuple(route.lower() for route in _listed(record, "route")),
        sold=_SOLD.get(first("product_type") or ""),
        maker=first("manufacturer_name"),
        date="-".join(day.groups()) if day else None,
        fetched=date.today().isoformat(),
        url=f"https://dailymed.nlm.nih.gov/dailymed/drugInfo.cfm?setid={set_id[0]}" if set_id else None,
        sections={field: text for field in SECTIONS if (text := " ".join(_texts(record.get(field))))},
    )
