"""The report of an event: one HTML file that needs nothing else."""

import base64
import json
import time
from collections import defaultdict
from pathlib import Path

import jinja2

from crowdgauge import __version__
from crowdgauge.alarms.events import Change
from crowdgauge.clock import duration_text, local_time
from crowdgauge.history import chart
from crowdgauge.history.account import account, movement
from crowdgauge.history.archive import Archive, Span
from crowdgauge.history.incidents import Incident, crowd_alarms, incidents
from crowdgauge.history.summary import Blind, summarise
from crowdgauge.readings import (
    COUNT,
    FIGURES,
    RISING,
    WHOLE_FRAME,
    WORST_FIRST,
    Place,
    limits_text,
    listed_figures,
)
from crowdgauge.records.pictures import Picture, pictures_of
from crowdgauge.records.settings import ACCURACY_OF, MESSAGES_TO, PLAN_OF, VENUE
from crowdgauge_engine.errors import UserError
from crowdgauge_engine.files import write_whole

_MOST_PICTURES = 30
SHORTEST_LISTED_S = 3
"""Shorter blind spells still count in a zone's total."""


def write_report(archive: Archive, span: Span | None, path: Path, event: str = "", venue: str = "") -> None:
    write_whole(path, [report_page(archive, span, event, venue).encode(errors="replace")])


def report_page(archive: Archive, span: Span | None, event: str = "", venue: str = "") -> str:
    recorded = archive.span
    if recorded and span:
        recorded = Span(max(span.start_s, recorded.start_s), min(span.end_s, recorded.end_s))
    if recorded is None or recorded.seconds <= 0 or not archive.places(recorded):
        raise UserError("Nothing was recorded in that time.")
    # The start of a span that was asked for stands: that nothing ran then is part of the account.
    span = (
        Span(span.start_s, min(span.end_s, max(int(time.time()) - 1, recorded.end_s))) if span else recorded
    )
    events, places = archive.events(), archive.places(span)
    alarms = incidents(events, span, places)
    summaries = {place: summarise(archive, place, span) for place in places}

    charts: defaultdict[Place, dict[str, chart.Chart]] = defaultdict(dict)
    for place, summary in summaries.items():
        curve, limits = archive.curve(place, span, chart.WIDTH), archive.limits_during(place, span)
        shared = defaultdict(list)
        for key in (each for each in summary.peaks if each != COUNT or not summary.totals):
            shared[FIGURES[key].chart or FIGURES[key].title].append(key)
        for title, figures in shared.items():
            charts[place][title] = chart.chart(curve, figures, span, limits, crowd_alarms(alarms, place))

    # Places that were blind together are told together, and a camera stands for its zones.
    blind: defaultdict[Blind, list[Place]] = defaultdict(list)
    for place, summary in summaries.items():
        for period in summary.blind:
            if period.span.seconds >= SHORTEST_LISTED_S and place.whole not in blind[period]:
                blind[period].append(place)
    changes = [
        (each.unix_s, str(each.place), f"limits {limits_text(each.limits) or 'removed'}")
        for each in archive.limits_changes()
        if each.place in summaries
    ]
    settings = [each for each in archive.settings() if each[0] <= span.end_s]
    latest, cameras = (
        {topic: text for _, topic, text in settings},
        dict.fromkeys(each.name for each in places),
    )
    changes += [
        each
        for each in settings
        if not each[1].startswith((PLAN_OF, ACCURACY_OF, MESSAGES_TO)) and each[1] != VENUE
    ]
    changes.sort(key=lambda change: change[0])
    first_s = recorded.start_s
    at_start = {topic: text for unix_s, topic, text in changes if unix_s <= first_s}

    one_day = local_time(span.start_s).date() == local_time(span.end_s).date()
    one_offset = local_time(span.start_s).utcoffset() == local_time(span.end_s).utcoffset()

    def when(unix_s: float) -> str:
        moment = local_time(unix_s)
        same_day = one_day and moment.date() == local_time(span.start_s).date()
        return moment.strftime(f"{'' if same_day else '%d %b '}%H:%M:%S{'' if one_offset else ' %Z'}")

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    templates.filters |= {"when": when, "local": local_time, "duration": duration_text}
    return templates.get_template("report.html").render(
        event=event.strip(),
        venue=venue.strip() or latest.get(VENUE, ""),
        messages=[
            (unix_s, topic.removeprefix(MESSAGES_TO), text)
            for unix_s, topic, text in settings
            if topic.startswith(MESSAGES_TO) and unix_s >= span.start_s
        ],
        account=account(summaries, alarms, when),
        plans={name: json.loads(latest[PLAN_OF + name]) for name in cameras if PLAN_OF + name in latest},
        accuracies={
            each.name: _accuracy(settings, each.name, span) for each in places if each.zone == WHOLE_FRAME
        },
        pictures=_pictures(archive, crowd_alarms(alarms), span),
        span=span,
        summaries=summaries,
        charts=charts,
        size=(chart.WIDTH, chart.HEIGHT),
        levels=RISING[1:],
        alarms=alarms,
        crowd_alarms=crowd_alarms(alarms),
        figures={key: each for key, each in listed_figures().items() if not each.occasional},
        moving={place: said for place, each in summaries.items() if (said := movement(each, when))},
        shelvings=[
            each
            for each in events
            if each.change in (Change.SHELVED, Change.UNSHELVED)
            and each.unix_s <= span.end_s
            and (each.until_s or each.unix_s) >= span.start_s
        ],
        blind=sorted(blind.items(), key=lambda pair: pair[0].span.start_s),
        shortest_listed_s=SHORTEST_LISTED_S,
        at_start=at_start,
        changes=[change for change in changes if first_s < change[0] < span.end_s],
        models=sorted({model for each in summaries.values() for model in each.models}),
        not_live=sorted({origin for each in summaries.values() for origin in each.origins} - {"live"}),
        version=__version__,
        now_s=time.time(),
    )


def _accuracy(settings: list[tuple[int, str, str]], camera: str, span: Span) -> str:
    own = [(unix_s, text) for unix_s, topic, text in settings if topic == ACCURACY_OF + camera]
    held = [text for unix_s, text in own if unix_s <= span.start_s][-1:] + [
        text for unix_s, text in own if unix_s > span.start_s
    ]
    return "; at other times ".join(dict.fromkeys(held)) or "unverified"


def _pictures(archive: Archive, alarms: list[Incident], span: Span) -> list[tuple[Place, Picture, str]]:
    """Those of the gravest alarms, each in base 64."""
    found = [
        (alarm.subject.place, each)
        for alarm in sorted(alarms, key=lambda each: WORST_FIRST.index(each.worst))
        for each in pictures_of(archive.folder, alarm.subject.place, alarm.start_s, alarm.end_s or span.end_s)
    ]
    shown = sorted(dict.fromkeys(found[:_MOST_PICTURES]), key=lambda pair: pair[1])
    return [(place, each, base64.b64encode(each.path.read_bytes()).decode()) for place, each in shown]
