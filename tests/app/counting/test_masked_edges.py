import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdgauge.counting.prepared import Prepared, worth_counting
from crowdgauge.readings import COUNT, Origin, Unknown
from crowdgauge_training.simulation.venue import SimulatedVenue
from tests.rigs.watching import Watching

pytestmark = pytest.mark.computing
SKY, WALL = [[0, 0], [1, 0], [1, 0.4], [0, 0.4]], [[0, 0], [0.3, 0], [0.3, 1], [0, 1]]
FRONT = [[0.4, 0.5], [0.9, 0.5], [0.9, 1], [0.4, 1]]


@given(
    st.integers(2, 40),
    st.integers(2, 40),
    st.lists(st.tuples(st.integers(0, 79), st.integers(0, 79)), max_size=3),
)
def test_every_unmasked_cell_is_counted_in_its_own_place(rows, columns, open_cells):
    unmasked = np.zeros((2 * rows, 2 * columns), np.float32)
    for row, column in open_cells:
        unmasked[row % (2 * rows), column % (2 * columns)] = 0.1
    prepared = Prepared(None, np.kron(unmasked, np.ones((8, 8))), worth_counting(unmasked))
    assert all(side >= 32 and side % 16 == 0 for side in prepared.for_network.shape)
    assert np.array_equal(prepared.whole(prepared.for_network[::8, ::8]), unmasked)


def test_masked_edges_are_spared_and_are_not_empty_once_the_mask_is_gone(counter):
    watching, frame_bgr = (
        Watching(counter, zones={"front": FRONT}, masks=[SKY, WALL]),
        SimulatedVenue().frame(60),
    )
    counting, frame = watching.counting, watching.captured(frame_bgr, 0)
    assert counting.prepare(frame, counter).for_network.size < 0.55 * frame_bgr.size
    counted, cells = (
        counting.count(frame, Origin.LIVE, watching.models).result,
        counter.density(frame_bgr).cells,
    )
    expected = (cells * counting.settings.unmasked(cells.shape)).sum()
    assert counted.in_zones(counting.settings).figures[0][COUNT] == pytest.approx(expected, rel=0.01)
    whole, front = counted.in_zones(counting.settings.changed(masks=[])).figures
    assert isinstance(whole[COUNT], Unknown)
    assert front[COUNT] > 50
