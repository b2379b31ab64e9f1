"""The LightGBM parameters that act on a ranker. LightGBM itself passes over a typo, and over a second alias."""

from collections.abc import Mapping
from difflib import get_close_matches
from itertools import permutations
from typing import Any

# Each parameter's main name, then its aliases.
_NAMES = """
num_iterations num_iteration n_iter num_tree num_trees num_round num_rounds nrounds num_boost_round n_estimators
num_iterations max_iter
learning_rate shrinkage_rate eta
num_leaves num_leaf max_leaves max_leaf max_leaf_nodes
num_threads num_thread nthread nthreads n_jobs
seed random_seed random_state
boosting boosting_type boost
device_type device
verbosity verbose
min_data_in_leaf min_data_per_leaf min_data min_child_samples min_samples_leaf
min_sum_hessian_in_leaf min_sum_hessian_per_leaf min_sum_hessian min_hessian min_child_weight
bagging_fraction sub_row subsample bagging
bagging_freq subsample_freq
bagging_seed bagging_fraction_seed
feature_fraction sub_feature colsample_bytree
feature_fraction_bynode sub_feature_bynode colsample_bynode
extra_trees extra_tree
max_delta_step max_tree_output max_leaf_output
lambda_l1 reg_alpha l1_regularization
lambda_l2 reg_lambda lambda l2_regularization
min_gain_to_split min_split_gain
drop_rate rate_drop
monotone_constraints mc monotone_constraint monotonic_cst
monotone_constraints_method monotone_constraining_method mc_method
monotone_penalty monotone_splits_penalty ms_penalty mc_penalty
feature_contri feature_contrib fc fp feature_penalty
forcedsplits_filename fs forced_splits_filename forced_splits_file forced_splits
linear_tree linear_trees
max_bin max_bins
bin_construct_sample_cnt subsample_for_bin
data_random_seed data_seed
is_enable_sparse is_sparse enable_sparse sparse
enable_bundle is_enable_bundle bundle
histogram_pool_size hist_pool_size
"""
_WITHOUT_ALIASES = """
data_sample_strategy deterministic force_col_wise force_row_wise max_depth feature_fraction_seed extra_seed
linear_lambda max_drop skip_drop xgboost_dart_mode uniform_drop drop_seed top_rate other_rate min_data_per_group
max_cat_threshold cat_l2 cat_smooth max_cat_to_onehot cegb_tradeoff cegb_penalty_split cegb_penalty_feature_lazy
cegb_penalty_feature_coupled path_smooth interaction_constraints use_quantized_grad num_grad_quant_bins
quant_train_renew_leaf stochastic_rounding max_bin_by_feature min_data_in_bin use_missing zero_as_missing
feature_pre_filter forcedbins_filename gpu_platform_id gpu_device_id gpu_use_dp num_gpu
"""
MAIN_NAMES = {name: name for name in _WITHOUT_ALIASES.split()} | {
    alias: line.split()[0] for line in _NAMES.splitlines() for alias in line.split()
}
# Parameters that act only when another has a certain value.
_SWITCHED_ON_BY = {
    ("boosting", "dart"): ("drop_rate", "max_drop", "skip_drop", "xgboost_dart_mode", "uniform_drop", "drop_seed"),
    ("data_sample_strategy", "goss"): ("top_rate", "other_rate"),
    ("linear_tree", "true"): ("linear_lambda",),
    ("extra_trees", "true"): ("extra_seed",),
    ("use_quantized_grad", "true"): ("num_grad_quant_bins", "quant_train_renew_leaf", "stochastic_rounding"),
}


def main_names(given: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters under their main names. A ValueError names any that would not act."""
    params: dict[str, Any] = {}
    spelling: dict[str, str] = {}
    for key, value in given.items():
        if key not in MAIN_NAMES:
            nearest = get_close_matches(str(key), MAIN_NAMES, 1, 0.8)
            hint = f"Did you mean {nearest[0]!r}?" if nearest else "The loss, the metric and early stopping are ours."
            raise ValueError(f"lightgbm_params has {key!r}, which would not act on these trees. {hint}")
        if (name := MAIN_NAMES[key]) in params:
            raise ValueError(f"lightgbm_params has both {spelling[name]!r} and {key!r}, which are one parameter")
        params[name], spelling[name] = value, key
    if params.get("boosting") == "goss":
        params |= {"boosting": "gbdt", "data_sample_strategy": "goss"}
    for (switch, value), names in _SWITCHED_ON_BY.items():
        if (idle := params.keys() & names) and str(params.get(switch)).lower() not in (value, "1"):
            raise ValueError(f"lightgbm_params has {spelling[min(idle)]!r}, which acts only with {switch}={value}")
    if params.get("data_sample_strategy") == "goss" and "bagging_fraction" not in params:
        params["bagging_freq"] = 0  # It excludes the bagging of our defaults.
    elif "bagging_fraction" in params:
        params.setdefault("bagging_freq", 1)  # LightGBM's default of 0 would turn it off.
    elif params.get("bagging_freq"):
        raise ValueError(f"lightgbm_params has {spelling['bagging_freq']!r}, which acts only with bagging_fraction")
    for one, other in permutations(["force_col_wise", "force_row_wise"]):
        if params.get(one):
            params.setdefault(other, False)
    return params
