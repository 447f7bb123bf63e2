"""From a name such as "ollama:llama3.2" to a model that can be asked."""

import re
from collections.abc import Mapping

from medprobe.errors import InputError
from medprobe.models.base import Model
from medprobe.models.remote.presets import PRESETS
from medprobe.models.saved import ModelEntry, model_entry, saved_models

DEFAULT_MODEL = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"
BUILT_IN_MODELS = (
    DEFAULT_MODEL,
    "local:HuggingFaceTB/SmolLM2-360M-Instruct",
    "local:HuggingFaceTB/SmolLM2-135M-Instruct",
)
MAX_CONCURRENCY = 256
# The ending of a saved model's name, unlike a revision or a quantisation such as "@20240620" or "@q4_k_m".
_NAMES_A_SERVER = re.compile(r".@(?:localhost|[\w-]+\.[\w.-]*[a-z]{2}|[\d.]{7,}|[^@/]+:\d+)(?:/|$)")


def known_models() -> list[str]:
    """The built-in local models, then those saved in Settings."""
    return list(dict.fromkeys([*BUILT_IN_MODELS, *(entry.name for entry in saved_models())]))


def find_model(name: str) -> ModelEntry:
    """What a name stands for: a saved model, or else BACKEND:NAME."""
    name = name.strip()
    backend, _, model = name.partition(":")
    if saved := next((entry for entry in saved_models() if entry.name == name), None):
        return saved
    entry = model_entry(backend.lower(), model)
    if entry.backend != "local" and _NAMES_A_SERVER.search(entry.model):
        # Its questions would otherwise go to the back end's usual address.
        raise InputError(f"{entry.name} is not among your models; add it, with its address, in Settings.")
    return entry


def address_of(entry: ModelEntry) -> str:
    """Where a remote model's questions go."""
    preset = PRESETS[entry.backend]
    address = entry.address or preset.configured_address()
    if address is None:
        raise InputError(
            f"{preset.title} needs your own address; add the model in Settings, or set {preset.address_variable} "
            "to https://NAME.openai.azure.com/openai/v1."
        )
    return address


def open_model(name: str, *, concurrency: int | None = None, keys: Mapping[str, str] | None = None) -> Model:
    """Nothing is loaded or contacted yet. `keys` holds one browser session's typed keys, by server address."""
    return open_entry(find_model(name), concurrency=concurrency, keys=keys)


def open_entry(entry: ModelEntry, *, concurrency: int | None = None, keys: Mapping[str, str] | None = None) -> Model:
    """Like `open_model`, for a model that need not be saved."""
    if concurrency is not None and not 1 <= concurrency <= MAX_CONCURRENCY:
        raise InputError(f"Concurrency must be between 1 and {MAX_CONCURRENCY}.")
    if entry.backend == "local":
        from medprobe.models.local.model import LocalModel

        return LocalModel(entry.model)

    from medprobe.models.remote.model import RemoteModel

    preset, address = PRESETS[entry.backend], address_of(entry)
    return RemoteModel(entry, address, preset.key_for(address, keys), concurrency or preset.concurrency)


def model_title(name: str | None) -> str:
    """A model's name without the publisher of a built-in one."""
    if name in BUILT_IN_MODELS:
        return str(name).rpartition("/")[2].removesuffix("-Instruct")
    return name or "an unnamed source"
