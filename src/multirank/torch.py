"""The pair engine as a PyTorch loss. It needs the extra `torch`."""

from typing import Any

import numpy as np
import torch

from multirank.engine.compiled import thread_count
from multirank.engine.loss import SURROGATES, PairEngine
from multirank.measures.auc import AucMeter
from multirank.objectives import Constrained, MaxMin, Objective
from multirank.validation import MAX_LABELS, LabelledRows, check_choice, check_rows, check_scores

MAX_LOG_RATIO = 7.0


class RankingLoss(torch.nn.Module):
    """An objective's loss over every pair in a batch, in time that is linear in the batch.

    A label with no pair in a batch adds nothing. The work is done on the CPU: tensors on other devices are copied
    over and back.

    Parameters
    ----------
    objective : such as `LabelAggregation()` or `MaxMin()`.
    surrogate : "logistic", "hinge" or "squared_hinge".
    step : in training mode, `MaxMin` adds this times a label's lag in AUC to its log weight, at each batch.

    Examples
    --------
    >>> from multirank import LabelAggregation
    >>> scores = torch.zeros(3, requires_grad=True)
    >>> RankingLoss(LabelAggregation())(scores, torch.tensor([[1, 1], [1, 0], [0, 0]])).backward()
    >>> scores.grad.tolist()
    [-0.375, 0.0, 0.375]
    """

    log_weights: torch.Tensor

    def __init__(self, objective: Objective, surrogate: str = "logistic", *, step: float = 0.3) -> None:
        super().__init__()
        check_choice(surrogate, list(SURROGATES), "surrogate")
        if isinstance(objective, Constrained):
            raise ValueError(
                "Floors need held-out rows, which a loss does not see. Train one output for each label, and blend "
                "them with LinearRanker(Constrained(...))"
            )
        self.objective, self.surrogate, self.step = objective, surrogate, step
        self.label_weights_: np.ndarray | None = None  # Those of the last batch.
        # A buffer, so that a checkpoint carries MaxMin's weights on.
        self.register_buffer("log_weights", torch.zeros(MAX_LABELS))

    def forward(self, scores: torch.Tensor, Y: Any, groups: Any = None, sample_weight: Any = None) -> torch.Tensor:
        """`scores` is (rows,) or (rows, 1), and `Y` is (rows, labels) of 0, 1, or NaN for not rated."""
        Y, groups, sample_weight = (_on_cpu(each) for each in (Y, groups, sample_weight))
        if not len(scores) or (sample_weight is not None and not np.any(sample_weight)):
            return 0 * scores.sum()
        rows = check_rows(Y, groups, sample_weight)
        values = check_scores(_on_cpu(scores.squeeze(1) if scores.ndim == 2 else scores), len(rows))
        engine = PairEngine(self.objective, rows, self.surrogate, thread_count(None), allow_no_pairs=True)
        self.label_weights_, shares = self.objective.label_weights(rows.names), engine.shares
        if isinstance(self.objective, MaxMin):
            self.label_weights_ = self._maxmin_weights(self.label_weights_, rows, values)
            shares = self.label_weights_[engine.labels]
        gradient, hessian = np.empty((2, len(rows)))
        value = engine.fill(values, shares, gradient, hessian)
        return _KnownGradient.apply(scores, value, gradient)

    def _maxmin_weights(self, start: np.ndarray, rows: LabelledRows, scores: np.ndarray) -> np.ndarray:
        """The weights for this batch. Its AUCs then move those of the next."""
        logs = _on_cpu(self.log_weights)[: len(start)].astype(float)
        weights = start * np.exp(logs)
        if self.training and (known := ~np.isnan(aucs := AucMeter(rows)(scores)) & (start > 0)).any():
            logs[known] += self.step * (np.average(aucs[known], weights=weights[known]) - aucs[known])
            self.log_weights[: len(start)] = torch.from_numpy((logs - logs[start > 0].max()).clip(-MAX_LOG_RATIO, 0))
        return weights / weights.sum()


class _KnownGradient(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, scores: torch.Tensor, value: float, gradient: np.ndarray) -> torch.Tensor:
        ctx.gradient = torch.from_numpy(gradient.reshape(scores.shape)).to(scores.dtype).to(scores.device)
        return scores.new_full((), value)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, outer: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        return outer * ctx.gradient, None, None


def _on_cpu(values: Any) -> Any:
    if not isinstance(values, torch.Tensor):
        return values
    return (values.float() if values.dtype == torch.bfloat16 else values).numpy(force=True)
