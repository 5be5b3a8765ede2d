"""The reading: the one value that the window, the alarms, the record and the outputs all work from."""

from crowdgauge.readings.figures import (
    COUNT,
    COUNT_HIGH,
    COUNT_LOW,
    FIGURES,
    Figure,
    Figures,
    Limits,
    Steps,
    limits_text,
    listed_figures,
    range_text,
)
from crowdgauge.readings.place import WHOLE_FRAME, Place, Sort
from crowdgauge.readings.reading import HYSTERESIS, LONGEST_KEY_INTERVAL_S, MAX_AGE_S, Reading
from crowdgauge.readings.states import RISING, WORST_FIRST, Level, Origin, Status, Unknown, worst
