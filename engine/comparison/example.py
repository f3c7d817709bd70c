"""A real table to compare before the user has brought one."""

from cachetools.func import lru_cache
from sklearn.datasets import load_iris

from engine.comparison.compare import Comparison, compare_clouds
from engine.comparison.settings import Settings
from engine.readers.pairs import split_by_label
from engine.readers.reading import Reading


@lru_cache(maxsize=1)
def iris() -> Reading:
    table = load_iris()
    return Reading(
        "Iris",
        table.data,
        tuple(table.feature_names),
        named=True,
        labels=table.target,
        label_names=tuple(table.target_names.tolist()),
        notes=("An example: 150 flowers of three species, measured by Edgar Anderson and published by R. A. Fisher.",),
    )


@lru_cache(maxsize=128)
def compare_species(first: str, second: str, settings: Settings) -> Comparison:
    """Computed once for all who ask."""
    return compare_clouds(split_by_label(iris(), first, second), settings)
