"""What the report says of a curve."""

from residlab.analysis.checks.curve import Curve
from residlab.analysis.model import ModelResult
from residlab.rendering.numbers import sentence
from residlab.rendering.phrases import places
from residlab.rendering.phrases.places import Clause
from residlab.rendering.phrases.snippet_corrections import pieces_for, spline

FINE = "No bend in the mean residual that is beyond chance and large enough to matter."
HOW_TO_READ = (
    "Follow the middle of the cloud from left to right. In a healthy plot it stays on zero. If it "
    "bends, the model has the shape of a relationship wrong, and its misses are predictable."
)
_SHAPES = {
    "rising": "A rising curve",
    "falling": "A falling curve",
    "u": "A U-shaped bend",
    "arch": "An arch",
    "s": "An S-shaped bend",
    "wave": "A wave",
}


def title(f: Curve, model: ModelResult) -> str:
    return f"{_SHAPES[f.shape]} along {places.subject(f)}"


def clause(f: Curve, model: ModelResult) -> Clause:
    return Clause("its misses", f"follow a curve along {places.subject(f)}")


def detail(f: Curve, model: ModelResult) -> str:
    is_followed = f.columns and f.along.role == "prediction"
    followed = f"The prediction follows {places.subject(f)} closely, so the bend shows along both."
    return sentence(
        followed if is_followed else None,
        places.extremes(f, places.in_order(f.highest, f.lowest), model),
    )


def advice(f: Curve, model: ModelResult) -> str:
    lean = (
        f"The model also guesses {'low' if model.metrics['bias'] > 0 else 'high'} overall, so "
        "first check whether these rows differ from those it was trained on."
    )
    if f.columns:
        bend = f"Let the model bend in {places.subject(f)}: give it a spline of that column"
    else:
        bend = "Let the model bend: give it splines of its strongest features"
    return sentence(
        lean if model.assessment.lean_is_untold else "",
        f"{bend}, or use a tree model.",
        "A squared term is simpler, and fits only a parabola." if f.shape in ("u", "arch") else "",
        "If you cannot refit, recalibrate the predictions with a curve." if not f.columns else "",
    )


def snippet(f: Curve, model: ModelResult) -> list[str]:
    pieces = pieces_for(model, wiggly=f.shape in ("s", "wave"))
    return spline(f.along, pieces, f.highest.ratio is not None, model)
