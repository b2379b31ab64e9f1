"""The obvious pandas and LightGBM script, which the commands are measured against.

python by_hand.py fit TABLE MODEL
python by_hand.py score TABLE MODEL OUT
"""

import sys

import lightgbm
import pandas as pd

LABELS = ["a", "b"]


def main(action: str, table_path: str, model_path: str, out: str = "") -> None:
    table = pd.read_csv(table_path)
    X = table.drop(columns=LABELS)
    X = X.astype(dict.fromkeys(X.select_dtypes("str"), "category"))
    if action == "fit":
        lightgbm.LGBMRegressor(verbosity=-1).fit(X, table[LABELS].sum(axis=1)).booster_.save_model(model_path)
    else:
        table["score"] = lightgbm.Booster(model_file=model_path).predict(X)
        table.to_csv(out, index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
