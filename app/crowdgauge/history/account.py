"""The report's first page: what happened, in sentences."""

from collections.abc import Callable, Mapping, Sequence

from crowdgauge.clock import duration_text
from crowdgauge.history.incidents import Incident, crowd_alarms
from crowdgauge.history.summary import Summary
from crowdgauge.readings import COUNT, FIGURES, WHOLE_FRAME, WORST_FIRST, Level, Place

_MOST_TOLD = 3


def account(
    summaries: Mapping[Place, Summary], alarms: Sequence[Incident], when: Callable[[float], str]
) -> list[str]:
    zoned = {place.name for place, each in summaries.items() if place.zone != WHOLE_FRAME and not each.totals}
    places = {
        place: each
        for place, each in summaries.items()
        if place.zone != WHOLE_FRAME or place.name not in zoned
    }
    peaks = sorted(
        (
            (each.peaks[COUNT], place)
            for place, each in places.items()
            if COUNT in each.peaks and not each.totals
        ),
        key=lambda pair: -pair[0].value,
    )
    told = [
        (
            f"At its fullest, at {when(peak.unix_s)}, {place} held about "
            f"{peak.value:,.0f} people {peak.range}"
        ).strip()
        + "."
        for peak, place in peaks[:_MOST_TOLD]
    ] or ["No count is known for any of this time."]
    return [" ".join(told), _alarms(places, crowd_alarms(alarms), when), _blind(places)]


def movement(summary: Summary, when: Callable[[float], str]) -> list[str]:
    totals = [f"about {total:,.0f} {FIGURES[key].unit}" for key, total in summary.totals.items()]
    peaks = ((FIGURES[key], peak) for key, peak in summary.peaks.items() if FIGURES[key].occasional)
    return (
        totals
        + [f"{each.number(peak.value)} {each.unit} at {when(peak.unix_s)}" for each, peak in peaks]
        + ["it had a gap"] * summary.had_gap
    )


def _alarms(places: Mapping[Place, Summary], alarms: list[Incident], when: Callable[[float], str]) -> str:
    if not alarms:
        judged = any(each.at_least_s for each in places.values())
        return (
            "No crowd alarm was raised."
            if judged
            else "No limit was judged, so no crowd alarm could be raised."
        )
    critical, many = sum(each.worst is Level.CRITICAL for each in alarms), len(alarms) > 1
    told = [
        f"{len(alarms)} crowd alarms were raised, {critical or 'none'} of them critical."
        if many
        else "One crowd alarm was raised."
    ]
    for alarm in sorted(alarms, key=lambda each: (WORST_FIRST.index(each.worst), each.start_s))[:_MOST_TOLD]:
        lasted = (
            f"lasted {duration_text(alarm.end_s - alarm.start_s)}"
            if alarm.end_s
            else "had not ended when the record did"
        )
        told.append(
            f"The {alarm.headline.lower()} alarm at {alarm.subject.place} "
            f"began at {when(alarm.start_s)} and {lasted}."
        )
        if first := next(iter(alarm.acknowledgements), None):
            told.append(f"{first.who} acknowledged it after {duration_text(first.unix_s - alarm.start_s)}.")
        elif alarm.events[0].origin == "live":
            told.append("Nobody acknowledged it.")
    return " ".join(told)


def _blind(places: Mapping[Place, Summary]) -> str:
    place, longest = max(places.items(), key=lambda pair: pair[1].blind_s)
    if not longest.blind_s:
        return "Every place was in sight throughout."
    others = sum(each.blind_s > 0 for each in places.values()) - 1
    more = (
        f" {others} other {'places were' if others > 1 else 'place was'} out of sight for no longer."
        if others
        else ""
    )
    return (
        f"{place} was out of sight for {duration_text(longest.blind_s)} in "
        f"all, and nothing is known of that time.{more}"
    )
