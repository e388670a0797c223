"""Colours by role. Pages get them as CSS variables.

The patterns' hues follow Okabe and Ito's colour-blind safe set, darkened to serve as text.
"""

LIGHT = {
    "page": "#f6f5f1",
    "surface": "#ffffff",
    "wash": "#f3f2ee",
    "grid": "#e7e5df",
    "ink": "#1b1f27",
    "muted": "#5d6470",
    "dot": "#46566e",
    "curve": "#0b66b2",
    "fan": "#007a63",
    "drift": "#b85400",
    "outliers": "#a8327d",
    "coverage": "#6243b8",
    "good": "#007a63",
    "bad": "#b83a12",
}

DARK = {
    "page": "#111419",
    "surface": "#1a1e25",
    "wash": "#232831",
    "grid": "#2e343f",
    "ink": "#eceef2",
    "muted": "#a0a8b5",
    "dot": "#a9b8cf",
    "curve": "#62b5f5",
    "fan": "#3ecba6",
    "drift": "#f5a742",
    "outliers": "#ee8ec8",
    "coverage": "#b3a0f7",
    "good": "#3ecba6",
    "bad": "#ff9270",
}
