"""Finding or fetching a local model's files, after saying what that takes."""

import shutil
from pathlib import Path

from medprobe.errors import InputError, ModelError
from medprobe.progress import Progress, watched

# Known in advance, so that the size can be stated without contacting anyone.
KNOWN_BYTES = {
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": 3_426_000_000,
    "HuggingFaceTB/SmolLM2-360M-Instruct": 727_000_000,
    "HuggingFaceTB/SmolLM2-135M-Instruct": 272_000_000,
}
_WANTED = ["*.safetensors", "*.json", "*.jinja", "*.model", "merges.txt"]
_WORKING_BYTES = 1_000_000_000


def gigabytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB"


def installed_folder(name: str) -> Path | None:
    """The folder that holds the whole model, if it is on this machine."""
    if Path(name).expanduser().is_dir():
        return Path(name).expanduser()
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json")
    except ValueError as error:
        raise InputError(f"{name!r} is neither a folder nor a Hugging Face name such as OWNER/MODEL.") from error
    return Path(config).parent if isinstance(config, str) and _is_whole(Path(config).parent) else None


def _is_whole(folder: Path) -> bool:
    shards = list(folder.glob("*.safetensors"))
    # Shards are named like model-00001-of-00003.
    _, sharded, count = shards[0].stem.rpartition("-of-") if shards else ("", "", "")
    has_weights = len(shards) >= (int(count) if sharded and count.isdigit() else 1)
    has_tokens = any((folder / name).exists() for name in ("tokenizer.json", "tokenizer.model", "merges.txt"))
    return has_weights and has_tokens and (folder / "tokenizer_config.json").exists()


def fetch(name: str, progress: Progress) -> Path:
    """Download a model from Hugging Face, once the disk is known to have room."""
    from huggingface_hub import constants, snapshot_download

    progress(f"Looking up {name} on huggingface.co", 0, None)
    size = _download_size(name)
    store = Path(constants.HF_HUB_CACHE)
    store.mkdir(parents=True, exist_ok=True)
    before = _bytes_in(store)
    if (free := shutil.disk_usage(store).free) < size * 1.05:
        raise ModelError(
            f"{name} needs {gigabytes(size)} on disk but {gigabytes(free)} is free; "
            "make room, or set HF_HOME to a folder on another disk."
        )
    stage = f"Downloading {name} ({gigabytes(size)}, once) in MB"
    progress(stage, 0, size // 10**6)

    def download() -> Path:
        try:
            return Path(snapshot_download(name, allow_patterns=_WANTED, ignore_patterns=["*/*"]))
        except Exception as error:
            cause = type(error).__name__
            raise ModelError(f"Downloading {name} failed ({cause}); check the network and try again.") from error

    return watched(
        download, lambda: progress(stage, min(size, max(0, _bytes_in(store) - before)) // 10**6, size // 10**6)
    )


def _download_size(name: str) -> int:
    if name in KNOWN_BYTES:
        return KNOWN_BYTES[name]
    from huggingface_hub import model_info

    try:
        files = model_info(name, files_metadata=True, timeout=20).siblings or []
    except Exception as error:
        raise ModelError(
            f"Could not get {name} from huggingface.co ({type(error).__name__}); check the name and the network, "
            "and set HF_TOKEN if the model is gated."
        ) from error
    weights = [file for file in files if file.rfilename.endswith(".safetensors") and "/" not in file.rfilename]
    if not weights:
        raise ModelError(f"{name} has no safetensors weights, the only kind that medprobe loads; choose another model.")
    return sum(file.size or 0 for file in weights)


def _bytes_in(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        try:
            total += 0 if path.is_symlink() else path.stat().st_size
        except FileNotFoundError:
            continue  # a part that was renamed meanwhile
    return total


def check_memory(name: str, weight_bytes: int) -> None:
    """Refuse a model that would not fit, rather than let the system kill the process."""
    import psutil

    needed, free = weight_bytes + _WORKING_BYTES, psutil.virtual_memory().available
    if free < needed:
        raise ModelError(
            f"{name} needs about {gigabytes(needed)} of memory but {gigabytes(free)} is free; close other programs, "
            "or choose a smaller or a remote model."
        )
