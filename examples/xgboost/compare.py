"""Trains models with XGBoost on scikit-learn's data, and holds the example to their predictions.

    python3 examples/xgboost/compare.py target/release/examples/xgboost FOLDER

Needs the packages `xgboost-cpu` and `scikit-learn`. Each model, its samples and XGBoost's classes
stay in FOLDER; `samples/iris*` are three of those files. Their data is Fisher's irises,
quantised, with some values left out.
"""

import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

numpy = import_module("numpy")
xgboost = import_module("xgboost")
datasets = import_module("sklearn.datasets")

PROGRAM, FOLDER = Path(sys.argv[1]).resolve(), Path(sys.argv[2])


def load(name: str, missing: float = 0) -> tuple[Any, Any]:
    """A data set in random order, each feature cut to 32 levels unless it has fewer."""
    x, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    if name != "digits":
        x = numpy.round(31 * (x - x.min(0)) / (x.max(0) - x.min(0)))
    random = numpy.random.default_rng(1)
    x[random.random(x.shape) < missing] = numpy.nan
    order = random.permutation(len(y))
    return x[order], y[order]


def run(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [PROGRAM, *arguments], cwd=FOLDER, capture_output=True, text=True, check=False
    )


def save(name: str, model: Any, x: Any, header: str = "") -> list[str]:
    model.save_model(FOLDER / f"{name}-model.json")
    numpy.savetxt(FOLDER / f"{name}.csv", x, "%g", ",", header=header, comments="")
    return ["--model", f"{name}-model.json", "--samples", f"{name}.csv"]


def expect(name: str, result: subprocess.CompletedProcess[str], classes: Any) -> None:
    text = "".join(f"{label}\n" for label in classes)
    (FOLDER / f"{name}-classes.txt").write_text(text)
    if result.returncode != 0 or re.sub(",.*", "", result.stdout) != text:
        sys.exit(f"{name} differs from XGBoost:\n{result.stderr}")
    print(f"{name}: {len(classes)} classes equal XGBoost's\n{result.stderr}", end="")


def train(x: Any, y: Any, **options: Any) -> Any:
    return xgboost.XGBClassifier(n_jobs=1, **options).fit(x, y)


def agree(name: str, model: Any, x: Any, *options: str) -> None:
    """The classes are XGBoost's, and the scores are within the bound that is stated."""
    result = run("predict", *save(name, model, x), "--scores", *options)
    expect(name, result, model.predict(x))
    scores = numpy.loadtxt(result.stdout.splitlines(), delimiter=",")[:, 1:]
    error = abs(scores - model.predict(x, output_margin=True).reshape(len(x), -1)).max()
    if not error <= float(re.findall(r"within (\S+)", result.stderr)[0]):
        sys.exit(f"{name}: a score is {error} from XGBoost's margin")
    print(f"{name}: the scores are within {error:.1e} of XGBoost's margins\n")


def apart(name: str, model: Any, x: Any, names: list[str]) -> None:
    """The five steps, each a process of its own, on columns that have names."""
    classes = model.predict(x)
    model.get_booster().feature_names = names
    files = save(name, model, x, ",".join(names))
    for old in ("task", "secret", "keys", "query", "reply"):
        (FOLDER / old).unlink(missing_ok=True)
    for step in (
        ["describe", *files[:2]],
        ["keygen", "--secret=secret", "--keys=keys"],
        ["encrypt", "--secret=secret", *files[2:], "--query=query"],
        ["score", *files[:2], "--keys=keys", "--query=query", "--reply=reply"],
        ["decrypt", "--secret=secret", "--reply=reply"],
    ):
        result = run(*step, "--task=task")
        if result.returncode != 0:
            break
    expect(name, result, classes)


def refuse(words: str, model: Any, file: str = "refused.json") -> None:
    model.save_model(FOLDER / file)
    result = run("predict", "--model", file, "--samples", "iris.csv")
    if result.returncode != 1 or words not in result.stderr:
        sys.exit(f"no refusal that says {words!r}:\n{result.stderr}")
    print(result.stderr, end="")


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    x, y = load("digits")
    agree("digits", train(x[258:], y[258:], n_estimators=10, max_depth=4), x[:258])

    x, y = load("breast_cancer", missing=0.15)
    agree("cancer", train(x[:400], y[:400], n_estimators=20, max_depth=5), x)
    hinge = train(x - 16, y, n_estimators=40, max_depth=1, objective="binary:hinge")
    agree("stumps", hinge, x[:100] - 16, "--lowest=-16")

    x, y = load("wine")
    early = xgboost.XGBClassifier(
        objective="multi:softmax", max_depth=2, early_stopping_rounds=9, eta=1, n_jobs=1
    ).fit(x[:40], y[:40], eval_set=[(x[40:], y[40:])], verbose=False)
    agree("wine", early, x)
    # More classes than one ciphertext has groups, and two trees for each in a round.
    many = numpy.arange(len(y)) % 40
    forest = train(
        x, many, n_estimators=1, num_parallel_tree=2, max_depth=2, min_child_weight=0
    )
    agree("many", forest, x)

    x, y = load("iris", missing=0.05)
    names = ["sepal_length", "sepal_width", "petal_length", "petal_width"]
    apart("iris", train(x[30:], y[30:], n_estimators=3, max_depth=3), x[:30], names)

    x, y = load("iris")
    few = {"n_estimators": 2}
    refuse("ends in .json", train(x, y, **few), "refused.ubj")
    refuse("gblinear", train(x, y, booster="gblinear", **few))
    refuse("dart", train(x, y, booster="dart", **few))
    refuse("reg:squarederror", xgboost.XGBRegressor(**few).fit(x, y))
    refuse("targets", train(x, numpy.stack([y == 0, y == 1], 1), **few))
    refuse("vectors", train(x, y, multi_strategy="multi_output_tree", **few))
    kinds = {"enable_categorical": True, "feature_types": ["c"] * 4}
    refuse("categorical", train(x, y, **kinds, **few))
    x, y = load("digits")
    refuse("deeper", train(x, y[::-1], max_depth=12, **few))


main()
