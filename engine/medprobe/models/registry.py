"""From a name such as "ollama:llama3.2" to a model that can be asked."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from medprobe.errors import InputError
from medprobe.models.base import Model
from medprobe.models.local.arithmetic import expects_int8
from medprobe.models.local.files import KNOWN_BYTES, WORKING_BYTES, free_memory, gigabytes, known_loaded_bytes
from medprobe.models.remote.presets import PRESETS
from medprobe.models.saved import ModelEntry, model_entry, saved_models

DEFAULT_MODEL = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"
BEST_MODEL = "local:HuggingFaceTB/SmolLM3-3B"
BUILT_IN_MODELS = (
    DEFAULT_MODEL,
    BEST_MODEL,
    "local:ibm-granite/granite-3.3-2b-instruct",
    "local:HuggingFaceTB/SmolLM2-360M-Instruct",
    "local:HuggingFaceTB/SmolLM2-135M-Instruct",
)
MAX_CONCURRENCY = 256
# The ending of a saved model's name, unlike a revision or a quantisation such as "@20240620" or "@q4_k_m".
_NAMES_A_SERVER = re.compile(r".@(?:localhost|[\w-]+\.[\w.-]*[a-z]{2}|[\d.]{7,}|[^@/]+:\d+)(?:/|$)")


@dataclass(frozen=True, slots=True)
class FirstChoice:
    name: str
    reason: str


def first_choice() -> FirstChoice:
    """The model that the dashboard offers first: the best one that this machine's memory allows."""
    from medprobe.models.local.model import LocalModel

    title, size = model_title(BEST_MODEL), _size(BEST_MODEL)
    source = BEST_MODEL.removeprefix("local:")
    needed, free = known_loaded_bytes(source, expects_int8()) + WORKING_BYTES, free_memory()
    if free >= needed or LocalModel(source).is_loaded:
        return FirstChoice(
            BEST_MODEL, f"{title} ({gigabytes(size)}) is the built-in model that best tells cause from effect."
        )
    return FirstChoice(
        DEFAULT_MODEL,
        f"{title} tells cause from effect better, but needs {gigabytes(needed)} of memory and {gigabytes(free)} is "
        f"free, so {model_title(DEFAULT_MODEL)} ({gigabytes(_size(DEFAULT_MODEL))}) comes first.",
    )


def better_model_notice() -> str:
    """For those who named no model, and so get the released default."""
    return (
        f"The default model often confuses cause and effect; {BEST_MODEL} ({gigabytes(_size(BEST_MODEL))}) "
        "does so far less."
    )


def _size(name: str) -> int:
    return KNOWN_BYTES[name.removeprefix("local:")]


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
        return str(name).rpartition("/")[2].removesuffix("-Instruct").removesuffix("-instruct")
    return name or "an unnamed source"
