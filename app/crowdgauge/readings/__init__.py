"""The reading: the one value that the window, the alarms, the record and the outputs all work from."""

from crowdgauge.readings.figures import (
    AGAINST,
    COUNT,
    COUNT_HIGH,
    COUNT_LOW,
    DENSITY,
    DIRECTION,
    FIGURES,
    FLOW,
    GAP,
    MINUTES_LEFT,
    PEAK_DENSITY,
    RATE,
    RATE_IN,
    RATE_OUT,
    SPEED,
    TOGETHER,
    TOTAL_IN,
    TOTAL_OUT,
    WAIT,
    WRONG_WAY,
    Figure,
    Figures,
    Limits,
    Steps,
    limits_text,
    listed_figures,
    range_text,
)
from crowdgauge.readings.movement import is_jammed, movement_word
from crowdgauge.readings.place import WHOLE_FRAME, Place, Sort
from crowdgauge.readings.reading import HYSTERESIS, LONGEST_KEY_INTERVAL_S, MAX_AGE_S, Reading
from crowdgauge.readings.states import RISING, WORST_FIRST, Level, Origin, Status, Unknown, worst
