"""The package and the program `rbm` give the same models, and read each other's."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import burn_rbm
from burn_rbm import DBN, RBM, DBNClassifier, RBMClassifier, RBMImputer, Recommender

pytestmark = pytest.mark.filterwarnings("ignore::burn_rbm.RBMWarning")


def assert_same(model, folder):
    loaded = burn_rbm.load(folder)
    assert type(loaded) is type(model)
    ours, theirs = model.export(), loaded.export()
    assert ours.keys() == theirs.keys()
    for name in ours:
        np.testing.assert_array_equal(ours[name], theirs[name])
    return loaded


def test_a_frame_gives_the_file_of_its_table(rbm, birds, tmp_path):
    birds.loc[::7, "mass"] = None
    birds.loc[::9, "kind"] = None
    birds.to_csv(tmp_path / "birds.csv", index=False)
    rbm("train birds.csv --seed 7 --out run")
    model = RBM(random_state=7).fit(birds)
    model.save(tmp_path / "ours")
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "run/model.safetensors").read_bytes()
    rbm("transform ours birds.csv --out features.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "features.npy"), model.transform(birds))
    figures = json.loads(rbm("evaluate ours birds.csv --likelihood --json"))
    assert burn_rbm.load(tmp_path / "run").score(birds) == pytest.approx(figures["log_likelihood"], abs=1e-9)


@pytest.mark.parametrize("form", ["float32", "bytes", "sparse"])
def test_arrays_with_settings_and_weights(rbm, digits, tmp_path, form):
    X = {"bytes": (digits[0] * 255).astype(np.uint8)}.get(form, digits[0].astype(np.float32))
    weights = np.random.default_rng(0).random(len(X))
    np.save(tmp_path / "X.npy", X)
    np.save(tmp_path / "weights.npy", weights)
    flags = "--hidden 9 --epochs 2 --sampler pcd --regularizer entropy=0.01 --holdout 0.1 --seed 3"
    rbm(f"train X.npy --row-weights weights.npy {flags} --out run")
    model = RBM(
        9, n_iter=2, sampler="pcd", regularizers={"entropy": 0.01}, settings={"holdout": 0.1}, random_state=3
    )
    model.fit(scipy.sparse.csr_array(X) if form == "sparse" else X, sample_weight=weights)
    assert assert_same(model, tmp_path / "run").n_components == 9


def test_classifiers_and_stacks(rbm, birds, tmp_path):
    birds.to_csv(tmp_path / "birds.csv", index=False)
    X, y = birds.drop(columns="kind"), birds["kind"]
    rbm("train birds.csv --label-column kind --classifier --hidden 8 --out classifier")
    classifier = RBMClassifier(8, random_state=0).fit(X, y)
    assert list(assert_same(classifier, tmp_path / "classifier").classes_) == ["owl", "tit", "wren"]

    rbm("pretrain birds.csv --label-column kind --hidden 8,6 --epochs 9 --out stack")
    assert_same(DBN((8, 6), n_iter=9, random_state=0).fit(X), tmp_path / "stack")
    rbm("finetune stack birds.csv --label-column kind --epochs 5 --out net")
    network = DBNClassifier((8, 6), n_iter=9, finetune_iter=5, random_state=0).fit(X, y)
    assert assert_same(network, tmp_path / "net").hidden_layer_sizes == (8, 6)
    network.save(tmp_path / "ours")
    figures = json.loads(rbm("predict ours birds.csv --out labels.csv --json"))
    assert list(pd.read_csv(tmp_path / "labels.csv")["kind"]) == list(network.predict(X))
    assert figures["error"] == pytest.approx(1 - network.score(X, y))

    rbm("finetune stack birds.csv --label-column kind --autoencoder --epochs 5 --out coder")
    coder = burn_rbm.load(tmp_path / "coder")
    assert coder.inverse_transform(coder.transform(X)).shape == X.shape


def test_samples_and_filled_gaps(rbm, birds, tmp_path):
    birds.loc[::7, ["mass", "night"]] = None
    birds.to_csv(tmp_path / "birds.csv", index=False)
    rbm("train birds.csv --preset generative --epochs 20 --out run")
    rbm("impute run birds.csv --out filled.csv")
    imputer = RBMImputer.load(tmp_path / "run").set_params(random_state=0).set_output(transform="pandas")
    pd.testing.assert_frame_equal(
        imputer.transform(birds), pd.read_csv(tmp_path / "filled.csv", dtype=dict(birds.dtypes))
    )
    rbm("sample run --count 9 --fix kind=owl --seed 4 --out samples.csv")
    ours = burn_rbm.load(tmp_path / "run").sample(9, fixed={"kind": "owl"}, random_state=4)
    theirs = pd.read_csv(tmp_path / "samples.csv")
    np.testing.assert_allclose(ours[:, 1].astype(float), theirs["mass"], rtol=1e-6)
    assert list(ours[:, 3]) == list(theirs["nest"])


def test_ratings(rbm, tmp_path):
    rng = np.random.default_rng(0)
    user, item = np.divmod(rng.choice(40 * 30, 600, replace=False), 30)
    stars = 3 + 2 * (-1) ** (user + item)
    ratings = pd.DataFrame({"stars": stars, "user": [f"u{own}" for own in user], "item": item})
    ratings.to_csv(tmp_path / "ratings.csv", index=False)
    rbm("train ratings.csv --ratings --out run")
    model = Recommender(random_state=0).fit(ratings)
    pickle.loads(pickle.dumps(model)).save(tmp_path / "ours")
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "run/model.safetensors").read_bytes()

    model = burn_rbm.load(tmp_path / "run")
    np.testing.assert_allclose(model.predict([["u0", 0], ["u0", 1], ["u1", 1]]), [5, 1, 5], atol=0.5)
    newcomer = [["new", 0, 1], ["new", 1, 5], ["new", 2, 1], ["new", 3, 5]]
    assert [int(item) % 2 for item, _ in model.recommend(newcomer, top=3)["new"]] == [1, 1, 1]
    assert model.evaluate(tmp_path / "ratings.csv")["rmse"] < 0.5
    assert model.transform(newcomer)["new"].shape == (16,)


def test_a_wrong_file_is_refused(bits, tmp_path):
    with pytest.raises(FileNotFoundError, match="cannot read"):
        burn_rbm.load(tmp_path / "none")
    RBM(2, n_iter=1).fit(bits[0]).save(tmp_path / "model")
    with pytest.raises(ValueError, match="no DBNClassifier"):
        DBNClassifier.load(tmp_path / "model")
    (tmp_path / "model").write_bytes((tmp_path / "model").read_bytes()[:-3])
    with pytest.raises(ValueError, match="not a usable model"):
        burn_rbm.load(tmp_path / "model")
