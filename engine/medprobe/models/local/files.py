"""Finding or fetching a local model's files, after saying what that takes."""

import json
import math
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from medprobe.errors import InputError, ModelUnavailableError
from medprobe.files.http import respell_socks_proxy
from medprobe.progress import Progress, watched

# Known in advance, so that the size can be stated without contacting anyone.
KNOWN_BYTES = {
    "HuggingFaceTB/SmolLM3-3B": 6_168_000_000,
    "ibm-granite/granite-3.3-2b-instruct": 5_072_000_000,
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": 3_426_000_000,
    "HuggingFaceTB/SmolLM2-360M-Instruct": 727_000_000,
    "HuggingFaceTB/SmolLM2-135M-Instruct": 272_000_000,
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli": 378_000_000,
}
# The commit that is fetched, for a model whose figures the docs give.
PINNED = {"MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli": "6f5cf0a2b59cabb106aca4c287eed12e357e90eb"}
WORKING_BYTES = 1_000_000_000

_WHOLE, _INDEX = "model.safetensors", "model.safetensors.index.json"
_BESIDE_WEIGHTS = ["*.json", "*.jinja", "*.model", "merges.txt"]
_NO_SAFETENSORS = "has no safetensors weights, the only kind that medprobe loads; choose another model"
_DAMAGED = "has a damaged or incomplete file ({}); delete it and fetch the model again"


class UnusableError(Exception):
    """What is wrong with a model, as the rest of a sentence that begins with its name."""


def gigabytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB"


def installed_folder(name: str) -> Path | None:
    """The folder that holds the whole model, if it is on this machine."""
    if Path(name).expanduser().is_dir():
        return Path(name).expanduser()
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json", revision=PINNED.get(name))
    except ValueError as error:
        raise InputError(f"{name!r} is neither a folder nor a Hugging Face name such as OWNER/MODEL.") from error
    return Path(config).parent if isinstance(config, str) and _is_whole(Path(config).parent) else None


def _shards(index: Path) -> list[str]:
    return sorted(set(json.loads(index.read_bytes())["weight_map"].values()))


def _weight_files(folder: Path) -> list[Path]:
    """Those that are loaded. Mistral's models hold all their weights a second time, in consolidated.safetensors."""
    if not (folder / _WHOLE).exists():
        with suppress(OSError, ValueError, LookupError):
            return [folder / name for name in _shards(folder / _INDEX)]
    return [folder / _WHOLE]


def _is_whole(folder: Path) -> bool:
    has_tokens = any((folder / name).exists() for name in ("tokenizer.json", "tokenizer.model", "merges.txt"))
    return has_tokens and all(path.exists() for path in (folder / "tokenizer_config.json", *_weight_files(folder)))


def fetch(name: str, progress: Progress) -> Path:
    """Download a model from Hugging Face, once the disk is known to have room. Raises `ModelUnavailableError`."""
    from huggingface_hub import constants, snapshot_download

    respell_socks_proxy()
    progress(f"Looking up {name} on huggingface.co", 0, None)
    weights, size = (["model*.safetensors"], KNOWN_BYTES[name]) if name in KNOWN_BYTES else _look_up(name)
    store = Path(constants.HF_HUB_CACHE)
    store.mkdir(parents=True, exist_ok=True)
    before = _bytes_in(store)
    if (free := shutil.disk_usage(store).free) < size * 1.05:
        raise ModelUnavailableError(
            f"{name} needs {gigabytes(size)} on disk but {gigabytes(free)} is free; "
            "make room, or set HF_HOME to a folder on another disk."
        )

    def download() -> Path:
        with _explaining_the_hub(name):
            wanted, revision = [*weights, *_BESIDE_WEIGHTS], PINNED.get(name)
            return Path(snapshot_download(name, revision=revision, allow_patterns=wanted, ignore_patterns=["*/*"]))

    def report() -> None:
        arrived = min(size, max(0, _bytes_in(store) - before))
        progress(f"Downloading {name} ({gigabytes(size)}, once) in MB", arrived // 10**6, size // 10**6)

    report()
    return watched(download, report)


def _look_up(name: str) -> tuple[list[str], int]:
    """The files of weights to fetch, and their size."""
    from huggingface_hub import hf_hub_download, model_info

    with _explaining_the_hub(name):
        files = model_info(name, files_metadata=True, timeout=20).siblings or []
        sizes = {file.rfilename: file.size or 0 for file in files}
        sharded = _INDEX in sizes and _WHOLE not in sizes
        weights = _shards(Path(hf_hub_download(name, _INDEX))) if sharded else [_WHOLE]
    if not set(weights) <= set(sizes):
        raise ModelUnavailableError(f"{name} {_NO_SAFETENSORS}.")
    return weights, sum(sizes[file] for file in weights)


@contextmanager
def _explaining_the_hub(name: str) -> Iterator[None]:
    from huggingface_hub import constants, errors

    try:
        yield
    except Exception as raised:
        # Whatever the hub answered comes wrapped in an error about the local cache.
        error = raised.__cause__ if isinstance(raised, errors.LocalEntryNotFoundError) else raised
        if isinstance(error, errors.GatedRepoError):
            why = f"it is gated; accept its terms at https://huggingface.co/{name}, then set HF_TOKEN"
        elif isinstance(error, errors.RepositoryNotFoundError):
            why = "huggingface.co has no public model of that name; correct it, or set HF_TOKEN for a private one"
        elif isinstance(error, errors.HfHubHTTPError):
            why = f"huggingface.co answered with HTTP status {error.response.status_code}; try again later"
        elif constants.HF_HUB_OFFLINE:
            why = "HF_HUB_OFFLINE forbids downloads; unset it, or choose another model"
        elif isinstance(error, OSError) and error.strerror and not isinstance(error, ConnectionError):
            why = f"it cannot be saved ({error.strerror}); make room, or set HF_HOME to a folder that you can write"
        else:
            why = "huggingface.co cannot be reached; connect to the network, or choose another model"
        raise ModelUnavailableError(f"{name} is not on this computer, and {why}.") from None


def _bytes_in(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):  # a part that was renamed meanwhile
            total += 0 if path.is_symlink() else path.stat().st_size
    return total


def check_format(folder: Path) -> None:
    """Raises `UnusableError` for what is known not to load."""
    if not _weight_files(folder)[0].exists() and not (folder / _INDEX).exists():
        raise UnusableError(_NO_SAFETENSORS)
    try:
        quantisation = json.loads((folder / "config.json").read_bytes()).get("quantization_config")
    except (OSError, ValueError):
        raise UnusableError(_DAMAGED.format(folder / "config.json")) from None
    if quantisation and quantisation.get("quant_method") != "mxfp4":
        raise UnusableError(
            "is quantised, which medprobe cannot run by itself; choose the original model, or serve this one with "
            "vLLM, Ollama or llama.cpp"
        )


def known_loaded_bytes(name: str, in_int8: bool) -> int:
    """`loaded_bytes` of a built-in model, without its files; 0 for another."""
    return KNOWN_BYTES.get(name, 0) // (2 if in_int8 else 1)


def loaded_bytes(folder: Path, in_int8: bool = False) -> int:
    """The memory that the weights will take at most. Those of experts are held in float32. Others pass through
    bfloat16 on their way to int8, which costs nothing if they are published so."""
    from safetensors import SafetensorError, safe_open

    total = 0
    for path in _weight_files(folder):
        try:
            with safe_open(path, "np") as file:
                for name in file.keys():  # noqa: SIM118 - not a dictionary
                    # gpt-oss packs two weights into each element of its blocks.
                    count = math.prod(file.get_slice(name).get_shape()) * (2 if name.endswith("_blocks") else 1)
                    is_halved = in_int8 and file.get_slice(name).get_dtype() == "BF16"
                    total += count * (4 if ".experts." in name else 1 if is_halved else 2)
        except (OSError, SafetensorError):
            raise UnusableError(_DAMAGED.format(path)) from None
    return total


def free_memory() -> int:
    import psutil

    free = psutil.virtual_memory().available
    with suppress(OSError, ValueError):  # psutil does not know a container's limit
        free = min(free, int(Path("/sys/fs/cgroup/memory.max").read_text(encoding="ascii")))
    return int(free)


def check_memory(name: str, weight_bytes: int) -> None:
    """Refuse a model that would not fit, rather than let the system kill the process."""
    if (free := free_memory()) < (needed := weight_bytes + WORKING_BYTES):
        raise ModelUnavailableError(
            f"{name} needs about {gigabytes(needed)} of memory but {gigabytes(free)} is free; close other programs, "
            "or choose a smaller or a remote model."
        )
