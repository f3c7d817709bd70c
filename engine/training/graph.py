"""Running a training step as one CUDA graph. A small model is bound by kernel launches, and a graph is one launch."""

import logging
from collections.abc import Callable

import torch

_WARM_UP_STEPS = 3

log = logging.getLogger(__name__)


class Replayed:
    """Each call does exactly one `step`: the first few eagerly, which makes all lazy state, and the rest by replay."""

    def __init__(self, step: Callable[[], None], generator: torch.Generator) -> None:
        self._step, self._generator = step, generator
        self._stream = torch.cuda.Stream(generator.device)
        self.reset()

    def reset(self) -> None:
        """Forgets the graph, for a step whose settings have changed."""
        self.graph: torch.cuda.CUDAGraph | None = None
        self._calls = 0

    def __call__(self) -> None:
        if self._calls == _WARM_UP_STEPS:
            self.graph = self._capture()
        self._calls += 1
        if self.graph is not None:
            self.graph.replay()
        elif self._calls <= _WARM_UP_STEPS:
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                self._step()
            torch.cuda.current_stream().wait_stream(self._stream)
        else:
            self._step()

    def _capture(self) -> torch.cuda.CUDAGraph | None:
        """Capturing runs no kernel, so it leaves the weights as they are, whether it works or not."""
        seed = self._generator.initial_seed()
        usual_stream = torch.cuda.current_stream()
        graph = torch.cuda.CUDAGraph()
        try:
            graph.register_generator_state(self._generator)
            with torch.cuda.graph(graph, stream=self._stream):
                self._step()
        except Exception as error:  # a real fault of the step will show again when it runs eagerly
            log.warning("The step cannot be captured as a CUDA graph, so it runs eagerly: %s", error)
            # A capture that broke off leaves its stream current, and the generator's state marked as being captured.
            torch.cuda.set_stream(usual_stream)
            self._generator.graphsafe_set_state(torch.Generator(self._generator.device))
            return None
        finally:
            self._generator.manual_seed(seed)
        return graph
