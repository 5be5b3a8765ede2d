import json
import pickle
import zipfile
from dataclasses import replace

import pytest

from crowdgauge_engine.bundle import load_bundle, shipped_models
from crowdgauge_engine.counter import Counter
from crowdgauge_engine.errors import UserError


def flipped(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-999], flipped, lambda b: pickle.dumps({})])
def test_a_damaged_bundle_is_refused_by_name(tmp_path, damage):
    path = tmp_path / "hall.cgmodel"
    path.write_bytes(damage(shipped_models()["haf-lite"].read_bytes()))
    with pytest.raises(UserError, match=r"hall\.cgmodel is damaged"):
        load_bundle(path)


def test_a_bundle_with_some_other_network_is_refused_by_name(tmp_path):
    card = load_bundle().card.model_copy(update={"int8_count_change": None})
    replace(load_bundle(), card=card, network_onnx=b"other", int8_ir=None).save(tmp_path / "hall.cgmodel")
    with pytest.raises(UserError, match=r"hall\.cgmodel"):
        Counter.open(tmp_path / "hall.cgmodel")


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    with zipfile.ZipFile(tmp_path / "next.cgmodel", "w") as archive:
        archive.writestr("card.json", json.dumps({"format_version": 3}))
    with pytest.raises(UserError, match="newer Crowdgauge"):
        load_bundle(tmp_path / "next.cgmodel")


@pytest.mark.parametrize(("member", "megabytes"), [("card.json", 6), ("network.onnx", 251)])
def test_a_bundle_that_unpacks_past_a_limit_is_refused_unread(tmp_path, member, megabytes):
    with zipfile.ZipFile(tmp_path / "huge.cgmodel", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(member, bytes(megabytes * 10**6))
    with pytest.raises(UserError, match=f"limit of {megabytes - 1} MB"):
        load_bundle(tmp_path / "huge.cgmodel")


def test_an_unknown_name_lists_the_shipped_models():
    with pytest.raises(UserError, match=r"haf-heavy.*haf-lite"):
        load_bundle("haf-heavy")


@pytest.mark.parametrize("model", ["haf-lite", "haf-dino", "haf-vgg16"])
def test_a_shipped_card_owns_up_to_its_data(model):
    names = {data.name for data in load_bundle(model).card.training_data}
    assert names == {"part_A/train_data", "part_B/train_data", "pictures without people", "simulated venues"}


def test_the_transformers_bundle_stores_its_weights_once_and_counts_in_int8():
    assert shipped_models()["haf-dino"].stat().st_size < 30e6
    assert Counter.on_cpu(load_bundle("haf-dino")).backend.description.endswith("INT8")
