"""From the files that a user names to the arrays of one graph. Each file is known by its content."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from medprobe.errors import InputError
from medprobe.files.streams import open_text
from medprobe.files.tables import open_table
from medprobe.files.workbook import is_workbook
from medprobe.progress import Progress
from medprobe.reference.builder import GraphBuilder
from medprobe.reference.formats import bios, causenet, edge_tables
from medprobe.reference.storage import ReferenceInfo, checksum, write_graph

_HEAD = 1 << 16


def _layout(path: Path) -> str | bios.BiosFile:
    head = ""
    if not is_workbook(path):
        with open_text(path) as stream:
            head = stream.read(_HEAD)
        if not head.strip():
            raise InputError(f"{path.name} is empty; choose a file that lists edges.")
        if head.lstrip().startswith(("{", "[")) and causenet.MARK.search(head):
            return "CauseNet"
        if head.startswith("version https://git-lfs"):
            raise InputError(f"{path.name} is a Git LFS pointer, not the data; download the file itself.")
    with open_table(path, edge_tables.is_header) as table:
        layout = edge_tables.layout_of(table.columns or [])
    found = layout or bios.recognise(path, [line for line in head.split("\n") if line.strip()][:50])
    if found is None:
        raise InputError(
            f"{path.name} is not from BIOS, Hetionet, PrimeKG or CauseNet and has no header that names its edges; "
            "give it the columns subject, relation and object, or cause and effect."
        )
    return found


def read_files(paths: Sequence[Path], builder: GraphBuilder, progress: Progress) -> str:
    """Add all the files to `builder`, and name their layouts. All are recognised before any is read whole."""
    unused = [path for path in paths if bios.UNUSED_FILES.fullmatch(path.name) and len(paths) > 1]
    builder.notes += [f"{path.name} holds no edges and was passed over." for path in unused]
    layouts = {path: _layout(path) for path in paths if path not in unused}
    if bios_files := [layout for layout in layouts.values() if isinstance(layout, bios.BiosFile)]:
        bios.read_bios(bios_files, builder, progress)
    tables = edge_tables.TableReader(builder, progress)
    for path, layout in sorted(layouts.items(), key=lambda item: item[1] != "node table"):
        if layout == "CauseNet":
            causenet.read_causenet(path, builder, progress)
        elif isinstance(layout, str):
            tables.read(path)
    names = [layout if isinstance(layout, str) else "BIOS" for layout in layouts.values() if layout != "node table"]
    if not names:
        raise InputError(f"{paths[0].name} lists concepts but no edges; give the file of edges together with it.")
    if not builder.has_edges:
        raise InputError(
            f"{paths[0].name} has no usable edge, as is-a, negated and incomplete rows are left out; "
            "check that its rows name two different concepts and another relation."
        )
    return ", ".join(dict.fromkeys(names))


def store(builder: GraphBuilder, info: ReferenceInfo, target: Path, progress: Progress) -> ReferenceInfo:
    """Index what was collected and write it to `target`. Returns `info` with its counts and version filled in."""
    arrays = builder.finish(progress)
    progress("Saving the reference graph", 0, None)
    info = replace(
        info,
        version=f"{info.version} ({checksum(arrays)})" if info.version else checksum(arrays),
        concepts=len(arrays["name_labels"]),
        edges=len(arrays["link_ends"]) // 2,
        causal_edges=len(arrays["effect_ends"]),
        left_out=dict(+builder.left_out),
        notes=builder.notes,
    )
    write_graph(target, info, arrays)
    return info
