"""A real table to compare before the user has brought one."""

from sklearn.datasets import load_iris

from engine.readers.reading import Reading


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
