import numpy as np
import pytest
from oracle import pair_loss, pair_weights
from test_trade_offs import easy_and_hard

from multirank import LabelAggregation, LossAggregation, MaxMin, SingleLabel, label_aucs

torch = pytest.importorskip("torch")
RankingLoss = pytest.importorskip("multirank.torch").RankingLoss


@pytest.mark.parametrize("surrogate", ["logistic", "hinge", "squared_hinge"])
@pytest.mark.parametrize(
    "objective",
    [LabelAggregation(), LabelAggregation(how="product"), LossAggregation([1, 2, 3]), SingleLabel(1)],
    ids=str,
)
@pytest.mark.parametrize("grouped", [False, True])
def test_value_and_gradient_match_the_definition(objective, surrogate, grouped):
    rng = np.random.default_rng(0)
    Y = rng.choice([0, 1, np.nan], (80, 3), p=[0.45, 0.45, 0.1])
    groups, weights = rng.integers(5, size=80) if grouped else None, rng.random(80)
    scores = torch.tensor(rng.normal(size=(80, 1)), requires_grad=True)
    loss = RankingLoss(objective, surrogate)(scores, torch.tensor(Y), groups, torch.tensor(weights))
    (3 * loss).backward()
    value, gradient, _ = pair_loss(
        pair_weights(objective, Y, groups, weights), scores.detach().numpy()[:, 0], surrogate
    )
    assert loss.item() == pytest.approx(value, rel=1e-5)
    np.testing.assert_allclose(scores.grad[:, 0], 3 * gradient, atol=1e-5 * np.abs(gradient).max())


@pytest.mark.parametrize("objective", [LabelAggregation(), LossAggregation(), MaxMin()], ids=str)
@pytest.mark.parametrize("groups", [None, [0, 0, 1, 1]])
@pytest.mark.parametrize("surrogate", ["logistic", "hinge"])
def test_a_label_with_no_pair_adds_nothing(objective, groups, surrogate):
    scores = torch.tensor([0.3, 0.1, 0.2, 0.5], requires_grad=True)
    loss = RankingLoss(objective, surrogate)
    for Y in (torch.zeros(4, 2), torch.full((4, 2), torch.nan)):
        (nothing := loss(scores, Y, groups)).backward()
        assert nothing == 0 and not scores.grad.any()
    Y = torch.tensor([[1, 0], [0, 0], [0, 0], [1, 0]])
    alone = RankingLoss(SingleLabel(0), surrogate)(scores, Y, groups).item()
    assert loss(scores, Y, groups).item() == pytest.approx(alone * (1 if objective == LabelAggregation() else 0.5))


def test_maxmins_weights_carry_over_and_lift_the_worst_label():
    X, Y = (torch.tensor(each, dtype=torch.float32) for each in easy_and_hard(20_000, 0))
    worst = []
    for loss in (RankingLoss(LossAggregation()), RankingLoss(MaxMin())):
        weights = torch.zeros(5, requires_grad=True)
        optimiser = torch.optim.SGD([weights], lr=0.3)
        for rows in torch.arange(20_000).repeat(3).split(200):
            optimiser.zero_grad()
            loss(X[rows] @ weights, Y[rows]).backward()
            optimiser.step()
        worst.append(label_aucs(Y, (X @ weights).detach()).min())
    assert worst[1] > worst[0] + 0.03
    resumed = RankingLoss(MaxMin()).eval()
    resumed.load_state_dict(loss.state_dict())
    resumed(X[:, 0].bfloat16(), Y)
    assert resumed.label_weights_[1] > 0.55 and torch.equal(resumed.log_weights, loss.log_weights)
