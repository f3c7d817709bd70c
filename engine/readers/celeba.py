"""CelebA's own layout: aligned faces in one folder, and their attributes in a list beside it."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from engine.readers.folders import Folder
from engine.readers.names import find, listing, quote

FACES = "img_align_celeba"


def aligned_faces(folder: Folder, images: Sequence[PurePosixPath]) -> list[PurePosixPath]:
    """The images that are CelebA's aligned faces: none, in any other folder."""
    return [name for name in images if (name.parent.name or folder.name) == FACES]


def attribute_file(folder: Folder) -> PurePosixPath | None:
    return next((name for name in folder.files if name.stem == "list_attr_celeba"), None)


def attribute_labels(folder: Folder, faces: Sequence[PurePosixPath], attribute: str) -> list[str]:
    """For each face, the attribute or its negation. Reads the authors' .txt and Kaggle's .csv."""
    if (source := attribute_file(folder)) is None:
        raise ValueError(f"the label {quote(attribute)} needs list_attr_celeba.txt: give the folder that holds both")
    lines = (line.replace(",", " ").split() for line in folder.read(source).decode("utf-8-sig").splitlines())
    names = [name for name in next((cells for cells in lines if len(cells) > 1), []) if name != "image_id"]
    if (position := find(attribute, names)) is None:
        raise ValueError(f"there is no attribute {quote(attribute)}; there are {listing(names, most=40)}")
    has = {cells[0]: cells[1 + position] == "1" for cells in lines if len(cells) == len(names) + 1}
    if lacking := [face.name for face in faces if face.name not in has]:
        raise ValueError(f"{source.name} has no whole row for {listing(lacking, most=3)}")
    return [names[position] if has[face.name] else f"not {names[position]}" for face in faces]
