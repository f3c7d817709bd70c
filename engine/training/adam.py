"""Adam through PyTorch's fused kernel. `torch.optim.Adam` would import the compiler, which takes most of a second."""

from collections.abc import Iterable, Mapping

import torch
from torch import Tensor
from torch.optim.adam import adam

DECAYS = (0.9, 0.99)  # the usual 0.999 remembers one spike of a sliced cost for a thousand steps


class Adam:
    """For parameters that share a learning rate. All its state changes in place, as a CUDA graph needs."""

    def __init__(self, parameters: Iterable[Tensor], first_rate: float) -> None:
        self.first_rate = first_rate
        self.moments = {
            parameter: {
                "step": parameter.new_zeros(()),
                "exp_avg": torch.zeros_like(parameter),
                "exp_avg_sq": torch.zeros_like(parameter),
            }
            for parameter in parameters
        }
        self.rate = next(iter(self.moments)).new_tensor(first_rate)

    def forget_gradients(self) -> None:
        for parameter in self.moments:
            parameter.grad = None

    @torch.no_grad()
    def step(self) -> None:
        moved = {parameter: own for parameter, own in self.moments.items() if parameter.grad is not None}
        adam(
            params=list(moved),
            grads=[parameter.grad for parameter in moved if parameter.grad is not None],
            exp_avgs=[own["exp_avg"] for own in moved.values()],
            exp_avg_sqs=[own["exp_avg_sq"] for own in moved.values()],
            max_exp_avg_sqs=[],
            state_steps=[own["step"] for own in moved.values()],
            fused=True,
            capturable=self.rate.is_cuda,
            amsgrad=False,
            beta1=DECAYS[0],
            beta2=DECAYS[1],
            lr=self.rate,
            weight_decay=0.0,
            eps=1e-8,
            maximize=False,
        )

    def restore(self, parameter: Tensor, stored: Mapping[str, Tensor]) -> None:
        own = self.moments[parameter]
        if {key: value.shape for key, value in stored.items()} != {key: value.shape for key, value in own.items()}:
            raise ValueError("its optimiser state does not fit the run's network")
        for key, value in stored.items():
            own[key].copy_(value)
