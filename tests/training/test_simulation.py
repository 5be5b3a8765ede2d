import numpy as np
import pytest

from crowdgauge_training.simulation.crowd import BARRIER_Y_M, Crowd
from crowdgauge_training.simulation.pinhole import PinholeCamera


def test_the_camera_looks_where_it_is_tilted():
    camera = PinholeCamera(height_m=5, tilt_deg=45, field_of_view_deg=90, frame_wh=(200, 100))
    assert camera.project([(0, 5, 0), (50**0.5, 5, 0)]) == pytest.approx(np.array([(100, 50), (200, 50)]))


def test_people_arrive_bunch_at_the_barrier_and_leave():
    crowd = Crowd(0)

    def per_m2_at_the_barrier(time_s):
        x_m, y_m = crowd.at(time_s).floor_xy_m.T
        return np.sum((abs(x_m) < 2) & (y_m < BARRIER_Y_M + 2)) / 8

    early, peak, late = (len(crowd.at(time_s).identity) for time_s in (0, 90, 170))
    assert peak > 2 * max(early, late)
    assert per_m2_at_the_barrier(90) > 3.5
