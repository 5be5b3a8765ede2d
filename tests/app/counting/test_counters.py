from dataclasses import replace

from crowdgauge.counting.counters import Counters
from crowdgauge_engine.bundle import load_bundle
from tests.rigs.program import wait_for


def test_a_model_is_loaded_anew_if_its_file_was_replaced_but_kept_if_it_is_gone(counter, tmp_path):
    path, bundle, counters = tmp_path / "gate.cgmodel", load_bundle(), Counters(counter, lambda: None)
    model = str(path)
    bundle.save(path)
    counters.want({model})
    first = wait_for(lambda: counters.get(model))
    counters.want({model})
    assert counters.get(model) is first

    replace(bundle, card=bundle.card.model_copy(update={"name": "tuned again"})).save(path)
    counters.want({model})
    closed = []
    first.backend.close = lambda: closed.append(first)
    counters.close_unwanted()
    assert closed == [first]
    second = wait_for(lambda: counters.get(model))
    assert second.card.name == "tuned again"

    path.unlink()
    counters.want({model})
    assert counters.get(model) is second
