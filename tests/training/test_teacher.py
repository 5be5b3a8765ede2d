import pytest
import torch

from crowdgauge_engine.bundle import load_bundle
from crowdgauge_training.learning.processes import Process
from crowdgauge_training.learning.targets import density_target
from crowdgauge_training.learning.teacher import Teacher
from crowdgauge_training.simulation.venue import SimulatedVenue


def test_a_teacher_adds_its_map_to_the_labels_but_nobody_to_an_empty_crop():
    venue = SimulatedVenue()
    frame_bgr, heads_xy = torch.from_numpy(venue.frame(60)), venue.heads_xy(60)
    one_head = torch.from_numpy(density_target(heads_xy[:1], frame_bgr.shape[1::-1], 4.0))[None]
    teacher = Teacher(load_bundle(), Process(torch.device("cpu"), torch.float32, 0, 1))
    blended = teacher.blend(torch.stack([one_head, 0 * one_head]), torch.stack([frame_bgr, frame_bgr]))
    assert blended[0].sum() == pytest.approx(0.6 * len(heads_xy), rel=0.15)
    assert blended[1].sum() == 0
