"""Code that corrects the predictions, by group or along a line."""

from residlab.analysis.model import ModelResult
from residlab.analysis.slices.slice import Along, Slice
from residlab.rendering.escaping import literal
from residlab.rendering.phrases.snippet_columns import column, groups, values

PREVIEW = "# A preview, fitted on the rows it corrects. For real use, fit it on other rows."


def residual(model: ModelResult) -> list[str]:
    lines = [f"residual = {column(model.actual)} - {column(model.predicted)}"]
    if usual := model.views.usual_miss:
        limit = float(f"{usual * 1.06:.2g}")  # two digits, and still above it
        lines += [
            "# The outliers must not steer the fit.",
            f"residual = residual.mask(residual.abs() > {limit:.12g})",
        ]
    return lines


def weight(model: ModelResult) -> str:
    """Code for the weights; empty if there are none to be had from `df`."""
    given = model.roles.weight
    return column(given.name) if given and "weight" not in model.derived else ""


def corrected(model: ModelResult, operation: str) -> list[str]:
    return [PREVIEW, f'df["corrected"] = {column(model.predicted)} {operation}']


def by_group(rows: Slice, as_ratio: bool, model: ModelResult) -> list[str]:
    """Corrects each group by what it is off; with no groups, all the rows alike."""
    lines, weights, level = residual(model), weight(model), model.objective.quantile
    grouped = ".groupby(groups, dropna=False, observed=True)"
    lines += groups(rows, model)

    def summary(code: str, how: str, argument: str = "") -> str:
        if rows.conditions:
            return f'{code}{grouped}.transform("{how}"{argument and ", "}{argument})'
        return f"{code}.{how}({argument})"

    if level is not None:
        return [
            *lines,
            f"shift = {summary('residual', 'quantile', f'{level:g}')}",
            *corrected(model, "+ shift"),
        ]
    if not as_ratio and not weights:
        return [*lines, f"shift = {summary('residual', 'mean')}", *corrected(model, "+ shift")]
    base = " * ".join(
        filter(None, [column(model.predicted) if as_ratio else "", weights, "residual.notna()"])
    )
    missed = f"(residual * {weights})" if weights else "residual"
    lines += [f"missed = {summary(missed, 'sum')}", f"total = {summary(f'({base})', 'sum')}"]
    return [*lines, *corrected(model, "* (1 + missed / total)" if as_ratio else "+ missed / total")]


def spline(along: Along, pieces: int, as_ratio: bool, model: ModelResult) -> list[str]:
    """Straight pieces joined at quantiles; one piece is a line."""
    lines = [
        *residual(model),
        f"x = {values(along, model)}",
        "x = (x - x.min()) / (x.max() - x.min())",
    ]
    if (level := model.objective.quantile) is not None:
        return [
            *lines,
            f'bins = pd.qcut(x, {max(pieces, 4)}, labels=False, duplicates="drop")',
            "trend = np.interp(x, x.groupby(bins).mean(), "
            f"residual.groupby(bins).quantile({level:g}))",
            *corrected(model, "+ np.nan_to_num(trend)"),
        ]
    lines += [f"knots = x.quantile(np.arange({pieces}) / {pieces}).unique()"] if pieces > 1 else []
    terms = "*((x - knot).clip(lower=0) for knot in knots)" if pieces > 1 else "x"
    lines.append(f"basis = np.column_stack([np.ones(len(x)), {terms}])")
    lines += [f"basis *= df[[{literal(model.predicted)}]].to_numpy()"] if as_ratio else []
    lines.append("known = np.isfinite(x + residual)")
    sides = "basis[known], residual[known]"
    if weights := weight(model):
        lines.append(f"root = np.sqrt({weights}[known].to_numpy())")
        sides = "basis[known] * root[:, None], residual[known] * root"
    lines.append(f"fit = np.linalg.lstsq({sides}, rcond=None)[0]")
    return [*lines, *corrected(model, "+ np.nan_to_num(basis @ fit)")]


def pieces_for(model: ModelResult, wiggly: bool) -> int:
    """As many as the rows can bear."""
    return min(max(model.rows_used // 12, 3), 24 if wiggly else 8)
