"""The models that the user added in Settings. Keys are never stored."""

import sqlite3
from contextlib import AbstractContextManager
from dataclasses import astuple, dataclass

from medprobe.errors import InputError
from medprobe.files.database import connect
from medprobe.files.folders import home
from medprobe.models.remote.presets import PRESETS, clean_address

_MIGRATIONS = ["CREATE TABLE models (name TEXT PRIMARY KEY, backend TEXT NOT NULL, model TEXT NOT NULL, address TEXT)"]
_FILE = "models.sqlite"
_LONGEST_NAME = 300


@dataclass(frozen=True, slots=True)
class ModelEntry:
    """A model and where it is. Without an address, the back end's configured one applies."""

    name: str
    backend: str
    model: str
    address: str | None = None


def model_entry(backend: str, model: str, address: str | None = None) -> ModelEntry:
    """Check and name a model. One at an address of its own has it in its name, so two servers never mix."""
    model = model.strip()
    if backend != "local" and backend not in PRESETS:
        raise InputError(
            f"A model is written BACKEND:NAME, such as ollama:llama3.2, where BACKEND is local, {', '.join(PRESETS)}."
        )
    if not model or len(model) > _LONGEST_NAME or not model.isprintable():
        raise InputError(f"The model needs a name of up to {_LONGEST_NAME} characters, as in {backend}:NAME.")
    if backend != "local" and address and address.strip():
        address = clean_address(address)
        if address != PRESETS[backend].configured_address():
            place = address.partition("://")[2].removesuffix("/v1")
            return ModelEntry(f"{backend}:{model}@{place}", backend, model, address)
    return ModelEntry(f"{backend}:{model}", backend, model)


def saved_models() -> list[ModelEntry]:
    if not (home() / _FILE).exists():
        return []
    with _connect() as connection:
        return [ModelEntry(*row) for row in connection.execute("SELECT * FROM models ORDER BY rowid")]


def save_model(entry: ModelEntry) -> None:
    with _connect() as connection:
        connection.execute("INSERT OR REPLACE INTO models VALUES (?, ?, ?, ?)", astuple(entry))


def forget_model(name: str) -> None:
    with _connect() as connection:
        connection.execute("DELETE FROM models WHERE name = ?", (name,))


def _connect() -> AbstractContextManager[sqlite3.Connection]:
    return connect(home() / _FILE, _MIGRATIONS)
