"""FID: the Fréchet distance in the features of Inception v3. It needs the `fid` extra.

The weights are torchvision's, not those of the original FID, so figures are near the papers' but not the same.
"""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from engine.data.dataset import Part
from engine.errors import explain
from engine.evaluation.frechet import frechet_distance
from engine.evaluation.quality import generate
from engine.evaluation.summary import is_final
from engine.home import home
from engine.randomness import stream
from engine.runs.run import Run
from engine.runs.weights import read_tensors, write_tensors
from engine.training.device import choose_device

WEIGHTS = "timm/inception_v3.tv_in1k"
SAMPLES = 10_000
_SIDE = 299

# Takes batches and what they are, and hands them out: the place for a progress bar.
Track = Callable[[Sequence[Tensor], str], Iterable[Tensor]]


def _silently(batches: Sequence[Tensor], name: str) -> Iterable[Tensor]:
    return batches


@dataclass(frozen=True)
class Fid:
    """It is biased upwards, the more so the fewer the images: compare figures of equal counts only."""

    value: float
    real: int
    generated: int
    precision: str
    weights: str = WEIGHTS


class Inception:
    """With `bfloat16` it is over twice as fast on a processor that has such instructions, and slower on others."""

    def __init__(self, device: torch.device, bfloat16: bool = False) -> None:
        self.device, self.dtype = device, torch.bfloat16 if bfloat16 else torch.float32
        self.network = load_network().to(device, self.dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]

    @torch.no_grad()
    def features(self, images: Tensor, track: Track = _silently, name: str = "images") -> Tensor:
        """(n, 2048) for grey or colour images in [0, 1], scaled to [−1, 1] and resized bilinearly."""
        found = []
        for batch in track(images.split(100 if self.device.type == "cuda" else 10), name):
            large = nn.functional.interpolate(2 * batch.to(self.device) - 1, size=_SIDE, mode="bilinear")
            large = large.to(self.dtype).expand(-1, 3, -1, -1).contiguous(memory_format=torch.channels_last)
            found.append(self.network(large).float().mean((2, 3)).cpu())
        return torch.cat(found)

    def fid(self, samples: Tensor, part: Part, track: Track = _silently) -> Fid:
        """Samples against the first 10,000 examples of a part, whose features are computed once and kept."""
        real, precision = part[:SAMPLES], str(self.dtype).removeprefix("torch.")
        digest = hashlib.sha256(f"{WEIGHTS} {precision} {real.shape}".encode() + real.numpy().tobytes()).hexdigest()
        cache = _cache() / f"{digest[:32]}.safetensors"
        try:
            features = read_tensors(cache)["features"]
        except ValueError:  # missing or damaged
            cache.parent.mkdir(parents=True, exist_ok=True)
            features = self.features(real, track, "real images")
            write_tensors(cache, {"features": features})
        generated = self.features(samples, track, "samples")
        return Fid(frechet_distance(features, generated), len(real), len(samples), precision)


def run_fid(run: Run, bfloat16: bool = False, track: Track = _silently) -> Fid:
    """10,000 samples against the held-out images of a finished run, or the validation images of any other."""
    if not run.data.is_images:
        raise ValueError(f"FID needs images, and {run.data.name} has none")
    inception = Inception(choose_device("auto"), bfloat16)
    part = run.dataset.held_out if is_final(run) else run.dataset.validation
    return inception.fid(generate(run.model, SAMPLES, stream(run.config.seed, "FID")), part, track)


def load_network() -> nn.Module:
    """Up to the last feature map. Each batch normalisation is folded into its convolution, which is faster."""
    try:
        import timm
    except (ImportError, RuntimeError) as error:  # a torchvision that was built for another torch raises the latter
        raise ValueError(
            "FID needs timm and a torchvision that matches torch: in a new environment, pip install '.[fid]' "
            "from SliceScope's source folder"
        ) from error
    try:
        with torch.random.fork_rng(devices=[]):  # timm draws first weights from the global generator
            network = timm.create_model(
                f"hf-hub:{WEIGHTS}", pretrained=True, cache_dir=_cache(), num_classes=0, global_pool=""
            ).eval()
    except OSError as error:
        raise ValueError(f"{WEIGHTS} could not be fetched from Hugging Face: {explain(error)}") from error
    for block in list(network.modules()):
        if isinstance(block, timm.layers.ConvNormAct):
            block.conv, block.bn = nn.utils.fuse_conv_bn_eval(block.conv, block.bn), block.bn.act
    return network


def _cache() -> Path:
    return home() / "cache" / "inception"
