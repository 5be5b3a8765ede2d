"""An evaluation, or a fine-tuning's verdict, as text and as one HTML file. Neither holds a picture."""

from pathlib import Path

import jinja2

from crowdgauge_engine.files import write_whole
from crowdgauge_training.evaluation import Evaluation, Verdict


def _parts(result: Evaluation | Verdict) -> tuple[dict[str, Evaluation], Evaluation, str]:
    if isinstance(result, Evaluation):
        return {result.model: result}, result, ""
    labelled = {f"Before, {result.before.model}": result.before, f"After, {result.after.model}": result.after}
    how = f"It learned from {result.trained_on} frames at scale {result.scale:g}, and is judged on others."
    return labelled, result.after, f"{result.advice()} {how}"


def as_text(result: Evaluation | Verdict) -> str:
    evaluations, last, advice = _parts(result)
    return "\n".join(
        [
            f"{last.images} images with {last.mean_labelled:.1f} people on average",
            *(
                f"{name}: {each.figures()}" if advice else each.figures()
                for name, each in evaluations.items()
            ),
            "The worst:",
            *(
                f"  {each.image}: counted {each.counted:.1f}, labelled {each.labelled}"
                for each in last.worst()
            ),
            *last.caveats(),
            *filter(None, [advice]),
        ]
    )


def write_html(result: Evaluation | Verdict, path: Path) -> None:
    evaluations, last, advice = _parts(result)
    values = [
        value
        for each in evaluations.values()
        for frame in each.frames
        for value in (frame.counted, frame.labelled)
    ]
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."), autoescape=True, undefined=jinja2.StrictUndefined
    )
    templates.filters["name"] = lambda image: Path(image).name
    page = templates.get_template("accuracy_report.html").render(
        evaluations=evaluations, last=last, advice=advice, top=4 * int(max(values) / 4 + 1)
    )
    write_whole(path, [page.encode(errors="replace")])
