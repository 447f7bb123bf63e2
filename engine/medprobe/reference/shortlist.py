"""The names in a reference that are spelled most like a text. Needs no model, so nothing is downloaded."""

import re
from collections.abc import Sequence
from itertools import islice

import numpy as np

from medprobe.progress import Progress
from medprobe.reference.graph import Numbers, ReferenceGraph

_STAGE = "Shortlisting reference concepts by spelling"
# A reference with more names than this is first narrowed to the names that share a word stem with a text.
COMPARE_ALL_UP_TO = 300_000
_NAMES_PER_STEM = 2_000
_HITS_PER_SLAB = 20_000
_STEM = re.compile(r"([^\W_]{3,5})[^\W_]*")
_SLAB_LABELS = 500_000
_VECTORISED_AT_ONCE = 10_000


def _sharing_a_stem(graph: ReferenceGraph, texts: Sequence[str], progress: Progress) -> Numbers:
    """For each stem, the shortest labels that contain it."""
    starts = graph.labels.starts
    kept: dict[bytes, Numbers] = {s.encode(): np.zeros(0, np.int64) for t in texts for s in _STEM.findall(t.lower())}
    for first in range(0, len(graph.labels), _SLAB_LABELS):
        offset = int(starts[first])
        slab = graph.labels.content[offset : starts[min(first + _SLAB_LABELS, len(graph.labels))]].tobytes().lower()
        for stem, before in kept.items():
            progress(_STAGE, first, len(graph.labels))
            places = [offset + found.start() for found in islice(re.finditer(re.escape(stem), slab), _HITS_PER_SLAB)]
            labels = np.union1d(before, starts.searchsorted(places, "right") - 1)
            kept[stem] = labels[np.argsort(starts[labels + 1] - starts[labels], kind="stable")[:_NAMES_PER_STEM]]
    return np.unique(np.concatenate([np.zeros(0, np.int64), *kept.values()]))


def shortlist(graph: ReferenceGraph, texts: Sequence[str], size: int, progress: Progress) -> list[list[int]]:
    """For each text, the closest label of each of up to `size` concepts, by TF-IDF over letter triples."""
    progress(_STAGE, 0, None)
    from scipy.sparse import vstack
    from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

    small = len(graph.labels) <= COMPARE_ALL_UP_TO
    labels = np.arange(len(graph.labels)) if small else _sharing_a_stem(graph, texts, progress)
    if not len(labels):
        return [[] for _ in texts]
    counter = HashingVectorizer(
        analyzer="char_wb",
        ngram_range=(3, 3),
        preprocessor=lambda text: re.sub(r"[\W_]+", " ", text.lower()),
        alternate_sign=False,
        norm=None,
        n_features=1 << 18,
        dtype=np.float32,
    )
    parts = []
    for start in range(0, len(labels), _VECTORISED_AT_ONCE):
        progress(_STAGE, start, len(labels))
        parts.append(counter.transform(graph.labels[label] for label in labels[start : start + _VECTORISED_AT_ONCE]))
    weights = TfidfTransformer(sublinear_tf=True)
    by_triple = weights.fit_transform(vstack(parts)).T.tocsr()

    lists = []
    for done, query in enumerate(weights.transform(counter.transform(texts))):
        progress(_STAGE, done, len(texts))
        likeness = query @ by_triple
        closest = labels[likeness.indices[np.lexsort((likeness.indices, -likeness.data))[: 20 * size]]]
        firsts = np.unique(graph.label_concepts[closest], return_index=True)[1]
        lists.append(closest[np.sort(firsts)[:size]].tolist())
    return lists
