"""Clustering documents with TF-IDF and k-means."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy
from sklearn.cluster import MiniBatchKMeans
from sklearn.feature_extraction.text import TfidfVectorizer

from ...analysis.terms import analyze_text

_FILE = "clusters.json"
_MAX_WORDS = 50_000


class Clusters(NamedTuple):
    vectorizer: TfidfVectorizer
    centres: numpy.ndarray  # (words, clusters)
    half_squared_norms: numpy.ndarray

    def assign(self, documents: Sequence[str]) -> list[int]:
        """Return the index of the nearest centre for each of `documents`."""
        similarity = self.vectorizer.transform(documents) @ self.centres - self.half_squared_norms
        return similarity.argmax(1).tolist()


def fit_clusters(documents: Sequence[str], count: int, directory: Path) -> Clusters:
    """Fit at most `count` clusters to `documents`, and save them in `directory`."""
    vectorizer = _make_vectorizer(max_features=_MAX_WORDS)
    vectors = vectorizer.fit_transform(documents)
    k_means = MiniBatchKMeans(min(count, len(documents)), n_init=3, random_state=0).fit(vectors)
    content = {
        "words": vectorizer.get_feature_names_out().tolist(),
        "idf": vectorizer.idf_.tolist(),
        "centres": k_means.cluster_centers_.round(7).tolist(),
    }
    (directory / _FILE).write_text(json.dumps(content), encoding="utf-8")
    return load_clusters(directory)


def load_clusters(directory: Path) -> Clusters:
    """Load the clusters that `fit_clusters` saved in `directory`."""
    content = json.loads((directory / _FILE).read_text(encoding="utf-8"))
    vectorizer = _make_vectorizer(vocabulary=content["words"])
    vectorizer.idf_ = numpy.array(content["idf"])
    centres = numpy.array(content["centres"]).T.copy()
    return Clusters(vectorizer, centres, (centres**2).sum(0) / 2)


def _make_vectorizer(**settings: Any) -> TfidfVectorizer:
    return TfidfVectorizer(analyzer=analyze_text, sublinear_tf=True, **settings)
