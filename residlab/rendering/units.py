"""The target's unit, where its column's name leaves no doubt.

A wrong unit is worse than none, so every word must be accounted for: `actual_minutes` and
`Weight (kg)` have one, while `sales_30_days`, `price_kg` and `log_euros` do not.
"""

import re

_ROLES = "actual real true observed measured target y in"
# What may be measured, and its units as they are written in a sentence.
_MEASURES = {
    "time duration delay wait latency age": "ms seconds minutes hours days weeks months years",
    "distance length height width depth": "mm cm km metres meters miles",
    "weight mass": "kg grams tonnes",
    "price cost revenue sales salary income amount": "euros dollars EUR USD GBP",
    "energy consumption generation demand power load": "kWh kW MWh GWh",
    "temperature temp": "°C °F",
}
_WORD = re.compile(r"°?[^\W_]+|[^\s_.()\[\]-]")


def unit(column: str) -> str:
    """With a space before it, to follow a number; empty when the name does not say."""
    words = [word for word in _WORD.findall(column.lower()) if word not in _ROLES.split()]
    for quantities, units in _MEASURES.items():
        for name in units.split():
            if words[-1:] == [name.lower()] and set(words[:-1]) <= set(quantities.split()):
                return f" {name}"
    return ""
