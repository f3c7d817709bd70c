import torch

from engine.training.adam import DECAYS, Adam


def test_it_takes_the_steps_of_pytorchs_own_adam():
    generator = torch.Generator().manual_seed(0)
    ours = [torch.randn(shape, generator=generator, requires_grad=True) for shape in [(3, 4), (5,), (2,)]]
    theirs = [weights.detach().clone().requires_grad_() for weights in ours]
    optimiser, oracle = Adam(ours, 0.25), torch.optim.Adam(theirs, 0.25, DECAYS, fused=True)
    for step in range(6):
        optimiser.forget_gradients()
        oracle.zero_grad()
        for weights in (ours, theirs):
            sum(each.sin().sum() for each in weights[: 2 + step % 2]).backward()  # the last has no gradient at times
        optimiser.step()
        oracle.step()
    assert all(map(torch.equal, ours, theirs))
