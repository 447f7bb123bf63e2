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
from medprobe.reference.formats import bios, causenet, edge_tables, kgx_lines
from medprobe.reference.storage import ReferenceInfo, checksum, write_graph

_HEAD = 1 << 16
_NODES, _KGX_NODES, _KGX = "node table", "KGX nodes", "KGX JSON Lines"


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
        if kgx_lines.OPENING.match(head) and (
            kind := edge_tables.layout_of(kgx_lines.as_table(head.split("\n")).columns or [])
        ):
            return _KGX_NODES if kind == _NODES else _KGX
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
    for path, layout in layouts.items():
        # A workbook may have its nodes on any sheet.
        if layout in (_NODES, _KGX_NODES) or is_workbook(path):
            tables.read(path, nodes=True, json_lines=layout == _KGX_NODES)
    for path, layout in layouts.items():
        if layout == "CauseNet":
            causenet.read_causenet(path, builder, progress)
        elif isinstance(layout, str) and layout != _KGX_NODES:
            tables.read(path, nodes=False, json_lines=layout == _KGX)
    kinds = (layout if isinstance(layout, str) else "BIOS" for layout in layouts.values())
    names = [kind for kind in kinds if kind not in (_NODES, _KGX_NODES)] or ["edge table"] * builder.has_edges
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
