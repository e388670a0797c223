from residlab.rendering.figures.plot import Axis, Plot, boxes, dots, line
from residlab.rendering.figures.svg import draw_marks


def outlines(*marks):
    plot = Plot(Axis(0, 999), Axis(0, 999), marks, alt="")
    return [outline for _, outline in draw_marks(plot)]


def test_up_is_up():
    assert outlines(dots([100], [899])) == ["M100 100h.1"]


def test_a_line_that_misses_the_frame_leaves_the_other_marks_in_step():
    _, inside = outlines(line([2000, 3000], [5, 5]), line([0, 999], [0, 0]))
    assert inside == "M0 999L999 999"


def test_each_box_is_its_own_outline():
    assert outlines(boxes([10, 50], 0, [20, 60], 99, "dot"))[0].count("M") == 2
