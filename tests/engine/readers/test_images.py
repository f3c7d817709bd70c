import io
import tracemalloc
import zipfile

import numpy as np
import pytest
import torch
from PIL import ExifTags, Image

from engine.data.loading import from_reading
from engine.readers import images, limits
from engine.readers.files import read_file
from engine.readers.selection import Selection

RAMP = np.tile(np.linspace(0, 255, 28).round().astype(np.uint8), (28, 1))
GREY = Image.fromarray(RAMP)


def encoded(image, kind="PNG", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def as_folder(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return root


def lying_on_its_side(kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return encoded(GREY.rotate(90), kind, exif=exif, quality=98)


def as_alpha():
    return Image.merge("LA", [Image.new("L", GREY.size, 0), Image.fromarray(255 - RAMP)])


def on_a_wide_canvas():
    return Image.fromarray(np.pad(RAMP, ((0, 0), (10, 10)), constant_values=99))


ONE_PICTURE = {
    "grey.png": encoded(GREY),
    "rgb.png": encoded(GREY.convert("RGB")),
    "palette.png": encoded(GREY.convert("RGB").quantize(64)),
    "alpha.png": encoded(as_alpha()),
    "rgba.webp": encoded(as_alpha().convert("RGBA"), "WEBP", lossless=True),
    "sixteen.png": encoded(Image.fromarray(RAMP.astype(np.uint16) * 257)),
    "photo.JPG": encoded(GREY, "JPEG", quality=98),
    "cmyk.jpeg": encoded(GREY.convert("CMYK"), "JPEG", quality=98),
    "turned.jpg": lying_on_its_side("JPEG"),
    "turned.png": lying_on_its_side("PNG"),
    "large.jpg": encoded(GREY.resize((1400, 1400), Image.Resampling.BILINEAR), "JPEG", quality=98),
    "wide.png": encoded(on_a_wide_canvas()),
}
PNG = ONE_PICTURE["grey.png"]


@pytest.mark.parametrize("name", ONE_PICTURE)
def test_however_a_picture_was_saved_it_reads_the_same(read, name):
    values = read(zipped({name: ONE_PICTURE[name]}), "a.zip", image_size=28).values
    assert values.dtype == np.uint8 and values.shape == (1, 1, 28, 28)
    np.testing.assert_allclose(values[0, 0], RAMP.astype(int), atol=3)


def test_a_mixture_takes_the_usual_size_and_says_what_was_done(read):
    reading = read(zipped(ONE_PICTURE | {"z-red.png": encoded(Image.new("RGB", (5, 5), "red"))}), "a.zip")
    assert reading.values.shape == (13, 3, 28, 28)
    np.testing.assert_allclose(reading.values[:-1], np.broadcast_to(RAMP.astype(int), (12, 3, 28, 28)), atol=3)
    assert reading.values[-1, :, 0, 0].tolist() == [255, 0, 0]
    for change in ("2 turned upright", "2 laid on white", "1 brought from 16 bits", "1 cropped", "3 resized"):
        assert change in " ".join(reading.notes)


def test_a_folder_and_its_zip_agree_and_litter_is_no_image(read, tmp_path):
    files = {
        "pets/train/dog/10.png": encoded(Image.new("L", (8, 8), 3)),
        "pets/train/dog/9.png": encoded(Image.new("L", (8, 8), 2)),
        "pets/test/cat/1.png": encoded(Image.new("L", (8, 8), 1)),
        "pets/README.txt": b"hello",
        **dict.fromkeys(["__MACOSX/pets/._9.png", "pets/._1.png", "pets/.DS_Store", "pets/train/Thumbs.db"], b"\0"),
    }
    folder = as_folder(tmp_path / "folder", files)
    (folder / "pets/loop").symlink_to(folder)
    from_windows = {name.replace("/", "\\"): content for name, content in files.items()}
    for reading in (read_file(folder), read(zipped(files), "a.zip"), read(zipped(from_windows), "b.zip")):
        assert reading.values[:, 0, 0, 0].tolist() == [1, 2, 3]
        assert (reading.label_names, reading.labels.tolist()) == (("cat", "dog"), [0, 1, 1])
        assert reading.notes[-1] == "Not read as images: 'pets/README.txt'."


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"../a.png": PNG}), "outside the zip"),
        (zipped({"/a.png": PNG}), "outside the zip"),
        (zipped({"C:\\a.png": PNG}), "outside the zip"),
        (zipped({"a.png": PNG, "cats/b.png": PNG[:50]}), "'cats/b.png' is damaged"),
        (zipped({"a.png": encoded(GREY, "TIFF")}), "'a.png' is damaged, or not a PNG"),
        (zipped({"table.csv": b"1,2"}), "no PNG.*'table.csv'"),
        (zipped({"a.png": PNG}, zipfile.ZIP_BZIP2), "unusual compression"),
        (zipped({"a.png": PNG})[:-30], "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_zip_is_refused(read, content, cause):
    with pytest.raises(ValueError, match=cause):
        read(content, "a.zip")


@pytest.mark.parametrize("limit", ["ZIP_BYTES", "FILES", "IMAGE_BYTES", "IMAGE_PIXELS", "ALL_PIXELS", "HELD_BYTES"])
def test_each_limit_refuses(read, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, limits.Limit(1, "of the test"))
    with pytest.raises(ValueError, match=r"too large: .* of the test"):
        read(zipped({"a.png": PNG, "b.png": PNG}), "a.zip")


def test_a_narrowed_limit_reaches_the_threads_that_decode(read):
    with limits.narrowed({limits.IMAGE_PIXELS: 100}), pytest.raises(ValueError, match="784 pixels"):
        read(zipped({"a.png": PNG}), "a.zip", image_size=64)


def test_too_many_pixels_in_all_are_refused_before_any_is_decoded(read, monkeypatch):
    content = zipped({f"{n}.png": PNG for n in range(5)})
    with limits.narrowed({limits.ALL_PIXELS: 5 * 784}):
        assert len(read(content, "a.zip").values) == 5
    monkeypatch.delattr(images, "square")
    with limits.narrowed({limits.ALL_PIXELS: 5 * 784 - 1}), pytest.raises(ValueError, match="3,920 pixels or more"):
        read(content, "a.zip")


@pytest.mark.parametrize("side", [28, 64])
@pytest.mark.parametrize("large", [0, 1], ids=["in the sample of sizes", "outside it"])
def test_the_limit_on_all_pixels_is_exact_however_their_sizes_vary(read, large, side):
    content = zipped({f"{n}.png": PNG for n in range(100)} | {f"{large}.png": encoded(Image.new("L", (500, 500)))})
    total = 99 * 784 + 500**2
    with limits.narrowed({limits.ALL_PIXELS: total}):
        assert len(read(content, "a.zip", image_size=side).values) == 100
    with limits.narrowed({limits.ALL_PIXELS: total - 1}), pytest.raises(ValueError, match=f"{total:,} pixels or more"):
        read(content, "a.zip", image_size=side)


def face():
    """Red exactly where the usual crop is."""
    image = Image.new("RGB", (178, 218), "blue")
    image.paste("red", (19, 39, 159, 179))
    return encoded(image, "JPEG", quality=95, subsampling=0)


@pytest.mark.parametrize(
    ("faces", "attributes", "text"),
    [
        ("Img/img_align_celeba", "Anno/list_attr_celeba.txt", "2\nBald Smiling \n000001.jpg -1  1\n000002.jpg  1 -1\n"),
        (
            "img_align_celeba/img_align_celeba",
            "list_attr_celeba.csv",
            "image_id,Bald,Smiling\r\n000001.jpg,-1,1\r\n000002.jpg,1,-1\r\n",
        ),
    ],
)
def test_celeba_is_cropped_to_the_face_and_labelled_by_an_attribute(tmp_path, faces, attributes, text):
    files = {f"{faces}/00000{n}.jpg": face() for n in (1, 2)}
    root = as_folder(tmp_path, files | {attributes: text.encode(), "Img/img_celeba/000001.jpg": PNG})
    reading = read_file(root, Selection(label="smiling"))
    assert reading.values.shape == (2, 3, 64, 64)
    assert reading.values[:, 0].min() > 230 and reading.values[:, 2].max() < 25
    assert [reading.label_names[label] for label in reading.labels] == ["Smiling", "not Smiling"]
    np.testing.assert_array_equal(read_file(root / faces).values, reading.values)
    with pytest.raises(ValueError, match="'Bald', 'Smiling'"):
        read_file(root, Selection(label="Hat"))


def test_images_are_held_once_as_bytes_from_the_file_to_the_batch(tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped(dict.fromkeys((f"img_align_celeba/{n}.jpg" for n in range(1200)), face())))
    tracemalloc.start()
    reading = read_file(tmp_path / "a.zip")
    dataset = from_reading(reading)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * 1200 * 3 * 64 * 64
    assert dataset.values.dtype == torch.uint8 and dataset.values.data_ptr() == reading.values.ctypes.data
    assert dataset.train[:10].dtype == torch.float32
