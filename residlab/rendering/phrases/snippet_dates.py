"""pandas code that turns a user's column into the dates that reading got from it."""

import re

from residlab.rendering.escaping import literal

_MONTH_NAME = re.compile(r"%m\((\d+)=(\w+)\)")
_ISO = re.compile(r"%Y-%m-%d([ T]%H:%M(:%S(\.%f)?)?)?")
# The zone after a time of day, which reading drops to stay on the file's own clock.
_ZONE = (
    r"(?i)(:\d\d(?:[.,]\d+)?(?: ?[ap]\.? ?m\.?)?)"
    r" ?(?:z|utc|gmt|[a-z]{1,3}[sde]t)?(?: ?[-+]\d\d(?::?\d\d)?)?(?: utc)?"
)


def parse_dates(column_code: str, date_form: str) -> str:
    """An expression for naive datetimes, from one for the column, such as `df["day"]`."""
    if date_form in ("s", "ms", "us", "ns"):
        return f'pd.to_datetime({column_code}, unit="{date_form}")'
    if date_form == "spreadsheet":
        return f'pd.to_datetime({column_code}, unit="D", origin="1899-12-30").dt.round("s")'
    if date_form == "yyyymmdd":
        return f'pd.to_datetime({column_code}.astype("Int64").astype("string"), format="%Y%m%d")'
    if date_form == "period":
        return f"{column_code}.dt.to_timestamp()"
    if not date_form:
        return f"pd.to_datetime({column_code}).dt.tz_localize(None)"
    # Whatever strptime cannot read is first rewritten as something that it can.
    changes = {
        rf"(?<![^\W\d]){name}(?![^\W\d])": f"{int(month):02}"
        for month, name in _MONTH_NAME.findall(date_form)
    }
    if "%z" in date_form:
        changes[_ZONE] = r"\1"
    if "%q" in date_form:
        changes |= {rf"(?<=[Qq]){quarter}": f"m{3 * quarter - 2:02}" for quarter in range(1, 5)}
    if "%p" in date_form:
        changes[r"(?i)(?<=[\d ])([ap])\.? ?m\.?"] = r"\1m"
    plain = _MONTH_NAME.sub("%m", date_form).replace("%z", "").replace("%q", "m%m")
    formats = list(dict.fromkeys(form.strip() for form in plain.split("\n")))
    text = f"{column_code}.astype(str).str.strip()"
    if changes:
        pairs = ", ".join(f'r"{old}": r"{new}"' for old, new in changes.items())
        text += f".replace({{{pairs}}}, regex=True)"
    if all(map(_ISO.fullmatch, formats)):
        formats = ["ISO8601"]
    first, *others = (
        f'pd.to_datetime({text}, format={literal(form)}, errors="coerce")' for form in formats
    )
    return first + "".join(f".fillna({other})" for other in others)
