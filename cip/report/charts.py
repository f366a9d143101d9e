"""The report's charts: Vega-Lite, drawn to SVG here so that the page needs no library."""

from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from cip.answer.method import Definition
from cip.methods import built_in

Row = dict[str, Any]
_SPARE_COLOURS = ("#2457d6", "#e08a1e", "#2a9d6f", "#9467bd", "#c2477f", "#6b7280")
_INK, _FAINT, _LINE = "#1f2733", "#66707f", "#e6e9ee"
_CONFIG = {
    "font": "Arial, Helvetica, sans-serif",
    "background": None,
    "view": {"stroke": None},
    "axis": {
        "labelColor": _FAINT,
        "labelFontSize": 11,
        "titleColor": _FAINT,
        "titleFontWeight": "normal",
        "gridColor": _LINE,
        "domain": False,
        "ticks": False,
        "labelPadding": 6,
        "labelSeparation": 8,
    },
    "axisX": {"labelOverlap": "greedy"},
    "legend": {"labelColor": _INK, "labelFontSize": 12, "title": None},
}
_WIDTH = 330


def colour(method: str) -> str:
    own = (built_in(method) or Definition).colour
    return own or _SPARE_COLOURS[sum(method.encode()) % len(_SPARE_COLOURS)]


def estimates(rows: Sequence[Row], style: str, *, top: float | None, bars: bool) -> Markup:
    """One line for each row's `label`: its `value`, its `low` and `high` if any, and its `text`."""
    axis: Row = {"format": style, "tickCount": 4, "title": None}
    axis |= {"values": [0, top / 2, top]} if top else {}
    scale = {"domain": [0, top]} if top else {"zero": True}
    x = {"field": "value", "type": "quantitative", "axis": axis, "scale": scale}
    paint = {"color": {"field": "colour", "type": "nominal", "scale": None}}
    mark = {"type": "bar", "height": 14, "cornerRadiusEnd": 2}
    if not bars:
        mark = {"type": "circle", "size": 90, "opacity": 1}
    labels = {
        "title": None,
        "labelColor": _INK,
        "labelFontSize": 12,
        "labelLimit": 150,
        "labelPadding": 10,
    }
    return _draw(
        [row | {"order": n, "colour": colour(row["method"])} for n, row in enumerate(rows)],
        width=_WIDTH - 170,
        height={"step": 26},
        encoding={
            "y": {
                "field": "label",
                "type": "nominal",
                "sort": {"field": "order", "op": "min"},
                "axis": labels,
            }
        },
        layer=[
            {
                "mark": {"type": "rule", "strokeWidth": 3, "opacity": 0.45, "strokeCap": "round"},
                "encoding": paint | {"x": x | {"field": "low"}, "x2": {"field": "high"}},
            },
            {"mark": mark, "encoding": paint | {"x": x}},
            {
                "mark": {"type": "text", "align": "left", "x": "width", "dx": 10, "color": _INK},
                "encoding": {"text": {"field": "text"}},
            },
        ],
    )


def ar_against_ccs(rows: Sequence[Row]) -> Markup:
    def share(field: str, title: str) -> Row:
        axis = {"title": title, "tickCount": 5}
        return {"field": field, "type": "quantitative", "scale": {"domain": [0, 1]}, "axis": axis}

    methods = list(dict.fromkeys(row["method"] for row in rows))
    return _draw(
        # Rings of different sizes, because methods often land on one spot.
        [row | {"size": 70 + 130 * methods.index(row["method"])} for row in rows],
        width=560,
        height=190,
        mark={"type": "point", "strokeWidth": 2.5, "opacity": 1},
        encoding={
            "size": {"field": "size", "type": "quantitative", "scale": None},
            "x": share("ar", "AR: the share of claims that the sources support"),
            "y": share("ccs", "CCS: no causal cycle"),
            "color": _by_method(rows),
            **_by_target(rows, "shape", {}),
        },
    )


def trend(rows: Sequence[Row], style: str) -> Markup:
    """Rows have `value`, and a `run` label that sorts in time."""
    below = {"orient": "bottom", "direction": "vertical"}
    runs = sorted({row["run"] for row in rows})
    ticks = {"values": runs[:: -(-len(runs) // 4)], "labelExpr": "slice(datum.value, 5, 16)"}
    return _draw(
        rows,
        width=_WIDTH - 50,
        height=130,
        layer=[
            {"mark": "line", "encoding": _by_target(rows, "strokeDash", below)},
            {"mark": {"type": "circle", "size": 36, "opacity": 1}},
        ],
        encoding={
            "x": {
                "field": "run",
                "type": "ordinal",
                "title": None,
                "axis": ticks | {"labelAngle": 0},
            },
            "y": {
                "field": "value",
                "type": "quantitative",
                "axis": {"format": style, "tickCount": 4, "title": None},
            },
            "color": _by_method(rows) | {"legend": below},
        },
    )


def _by_method(rows: Sequence[Row]) -> Row:
    methods = list(dict.fromkeys(row["method"] for row in rows))
    scale = {"domain": methods, "range": list(map(colour, methods))}
    return {"field": "method", "type": "nominal", "scale": scale}


def _by_target(rows: Sequence[Row], channel: str, legend: Row) -> Row:
    several = len({row["target"] for row in rows}) > 1
    return {channel: {"field": "target", "type": "nominal", "legend": legend}} if several else {}


def _draw(rows: Sequence[Row], **spec: Any) -> Markup:
    import vl_convert

    # Vega escapes the text that it draws.
    whole = spec | {"data": {"values": list(rows)}, "config": _CONFIG}
    return Markup(vl_convert.vegalite_to_svg(whole, allowed_base_urls=[]))
