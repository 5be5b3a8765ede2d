from crowdgauge.readings import FIGURES, Origin, Place, Reading, Status, Unknown


def reading(place, *figures, model="m", **more):
    """The figures come in the order of the table. A status in their place makes it unknown."""
    values = [Unknown(each, "") if isinstance(each, Status) else each for each in figures]
    known = {key: value for key, value in zip(FIGURES, values, strict=False) if value is not None}
    return Reading(place if isinstance(place, Place) else Place(*place), known, model, Origin.LIVE, **more)
