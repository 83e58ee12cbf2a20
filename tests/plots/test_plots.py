"""What the figures show, read back from their artists and their pixels."""

import re
from base64 import b64decode
from functools import partial
from io import BytesIO
from types import SimpleNamespace

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from PIL import Image, ImageSequence

import rlsupport as rl
from rlsupport import plots
from rlsupport.plots.figures import render_png_and_pdf

ROOM = rl.WaypointMaze(["S.#", "1.G"])
# Right, a collision with the wall, back left, right again, down.
EPISODE = SimpleNamespace(observations=[0, 1, 1, 0, 1, 4], actions=[3, 3, 2, 3, 1], success=False)


@pytest.fixture
def outputs(monkeypatch):
    displayed = []
    monkeypatch.setattr(
        "IPython.display.display", lambda data, metadata=None, raw=False: displayed.append((data, metadata))
    )
    monkeypatch.setattr("IPython.get_ipython", object)
    monkeypatch.delenv("RLSUPPORT_PDF", raising=False)
    return displayed


def get_texts(figure):
    return [text.get_text() for text in figure.findobj(Text)]


def read_colours(ax, points):
    """The colour that the saved image has at each (x, y) of these axes."""
    image = Image.open(BytesIO(plots.png(ax.figure))).convert("RGB")
    return np.array([image.getpixel((int(x), int(image.height - y))) for x, y in 2 * ax.transData.transform(points)])


def get_luminance(rgb):
    return np.asarray(rgb)[..., :3] @ [0.299, 0.587, 0.114]


def open_gif(output):
    return Image.open(BytesIO(b64decode(re.search('base64,(.*)"', output["text/html"])[1])))


def test_show_outputs_deterministic_double_resolution_png(outputs):
    for _ in range(2):
        plots.show(plots.maze(ROOM), "A room.", "fig_x")
    data, metadata = outputs[0]
    image = Image.open(BytesIO(b64decode(data["image/png"])))
    assert (image.size, image.mode) == ((1000, 800), "P")
    assert image.convert("RGB").getpixel((0, 0)) == (255, 255, 255)
    assert metadata == {"image/png": {"alt": "A room.", "width": 500}, "figure": "fig_x"}
    assert outputs[0] == outputs[1]


def test_show_attaches_undated_vector_pdf_to_named_figure(outputs, monkeypatch):
    monkeypatch.setenv("RLSUPPORT_PDF", "1")
    for name in "fig_x", "fig_x", None:
        plots.show(plots.maze(ROOM), "A room.", name)
    first, second, unnamed = (metadata for _, metadata in outputs)
    pdf = b64decode(first["pdf"])
    assert pdf.startswith(b"%PDF") and b"/FontFile2" in pdf
    assert b"/Subtype /Image" not in pdf and b"CreationDate" not in pdf
    assert first == second and "pdf" not in unnamed


@pytest.mark.parametrize("start", [0.3, 0.05, 20])
def test_temperature_map_is_grey_at_start_and_monotonic(start):
    image = plots.temperature_map(plots.panels()[1], ROOM, np.full(6, start), start=start)
    cold, same, hot = image.to_rgba(start * np.array([0.7, 1, 1.4]))[:, :3]
    assert np.ptp(same) < 0.04
    assert cold[2] - cold[0] > 0.1 and hot[0] - hot[2] > 0.1
    assert (np.diff(get_luminance(image.to_rgba(np.geomspace(image.norm.vmin, image.norm.vmax, 30)))) > 0).all()


@pytest.mark.parametrize(
    ("costs", "key"),
    [
        ([0, 0, 1000, 0], ["0", "1,000"]),
        ([0, 1, 2, 5000], ["0", "1", "2", "5,000"]),
        ([0, 5, 3, 0], ["0", "2", "3", "5", "10"]),
        ([0, 0, 0, 0], ["0", "2", "3", "5", "10"]),
    ],
)
def test_cost_colours_match_colour_bar(costs, key):
    ax, bar = plots.maze(rl.CostMaze([costs])).axes
    assert ax.get_title() == "1 x 4 cells"
    assert [label.get_text() for label in bar.get_yticklabels()] == key
    swatches = read_colours(bar, [(0.5, k) for k in range(len(key))])
    assert (
        get_luminance(swatches[0]) > 250
        and get_luminance(swatches[-1]) < 30
        and (np.diff(get_luminance(swatches)) < -20).all()
    )
    expected = [swatches[key.index(f"{cost:,}")] for cost in costs]
    np.testing.assert_allclose(read_colours(ax, [(column, 0.35) for column in range(4)]), expected, atol=3)


def test_cost_maze_separates_outlying_costs():
    costs = np.linspace(0, 1, 100).reshape(10, 10)
    costs[5, 5] = 1000
    wall, highest_floor = get_luminance(read_colours(plots.maze(rl.CostMaze(costs)).axes[0], [(5, 5), (8, 9)]))
    assert wall < 30 and highest_floor > 100


def test_large_maze_has_no_grid_lines():
    ax = plots.maze(rl.WaypointMaze(["S" + "." * 298 + "G"] + ["." * 300] * 199)).axes[0]
    assert ax.get_title() == "200 x 300 cells"
    assert (read_colours(ax, [(x, 100) for x in range(100, 120)]) == 255).all()


def test_episode_shows_direction_order_collisions_and_revisits():
    quiver = plots.episode(plots.maze(ROOM).axes[0], ROOM, EPISODE)
    np.testing.assert_allclose(quiver.U, [0.85, 0.4, -0.85, 0.85, 0])
    np.testing.assert_allclose(quiver.V, [0, 0, 0, 0, 0.85])
    assert quiver.get_offsets().round().tolist() == [[0, 0], [1, 0], [1, 0], [0, 0], [1, 0]]
    assert quiver.Y[2] < 0 < quiver.Y[0] < quiver.Y[3] - 0.1
    assert (np.diff(get_luminance(quiver.to_rgba(quiver.get_array()))) < 0).all()


def test_replay_adds_one_step_per_frame_and_escapes_alt(outputs):
    plots.replay(ROOM, EPISODE, alt='<b>"x"')
    data, _ = outputs[0]
    assert data["text/html"].startswith('<img alt="&lt;b&gt;&quot;x&quot;" width="500"')
    coloured = [(np.ptp(frame.convert("RGB"), axis=2) > 40).sum() for frame in ImageSequence.Iterator(open_gif(data))]
    assert len(coloured) == 6 and (np.diff(coloured) > 0).all()
    still = Image.open(BytesIO(b64decode(data["image/png"]))).convert("RGB")
    assert (np.ptp(still, axis=2) > 40).sum() == pytest.approx(coloured[-1], rel=0.02)


def test_long_replay_limits_frame_count(monkeypatch):
    titles = []

    def animate(figure, draw, frames, alt):
        for frame in frames:
            draw(frame)
            titles.append(figure.axes[0].get_title())

    monkeypatch.setattr("rlsupport.plots.episodes.animate", animate)
    plots.replay(ROOM, SimpleNamespace(observations=[0, 1] * 5000 + [0], actions=[3, 2] * 5000, success=True))
    assert (len(titles), titles[0], titles[-1]) == (13, "step 0 of 10,000", "step 10,000 of 10,000: success")


def test_runs_draws_each_run_and_median():
    _, ax = plots.panels()
    plots.runs(ax, [1, 2, 3], [[1, 2, np.nan], [2, np.nan, np.nan], [90, 8, np.nan]], "three", "red")
    median, *thin = ax.lines
    assert [line.get_ydata()[0] for line in thin] == [1, 2, 90]
    assert median.get_ydata().tolist() == [2, 5, None]
    assert ax.get_legend_handles_labels() == ([median], ["three"])


def test_verdict_grid_positions_tiles_with_missing_entries():
    verdicts = {
        "A": {"plain": {"ours": "replicated", "easy": "partly"}, r"$\odd$": {"ours": "replicated"}},
        "B": {r"$\odd$": {"easy": "not replicated"}, "plain": {"ours": "inconclusive"}},
    }
    ax = plots.verdict_grid(verdicts).axes[0]
    assert [label.get_text() for label in ax.get_xticklabels()] == ["ours", "easy", "ours", "easy"]
    assert [label.get_text() for label in ax.get_yticklabels()] == ["plain", r"$\odd$"]
    symbols = {text.get_position(): text.get_text() for text in ax.texts}
    rows = ["".join(symbols.get((x, y), " ") for x in ax.get_xticks()) for y in (0, 1)]
    assert rows == ["✓◐? ", "✓  ✗"]
    assert {"A\n✓ 2/3", "B\n✓ 0/2"} <= set(symbols.values())
    assert len(np.unique(read_colours(ax, [(x + 0.3, y) for x in ax.get_xticks() for y in (0, 1)]), axis=0)) == 5


@pytest.mark.parametrize("verdicts", [{}, {"A": {"plain": {"ours": "holds"}}}])
def test_verdict_grid_rejects_unknown_verdicts(verdicts):
    with pytest.raises(ValueError, match="verdicts must be among"):
        plots.verdict_grid(verdicts)


@pytest.mark.parametrize(
    ("cell", "code", "transferred", "expected_text", "stars"),
    [
        (0, [1, 0], [1, 2, 3, 4], "transferred (best 4)", [2.8, 1.2]),
        (0, [0, 0], [np.nan] * 4, "transferred (empty code)", [1.2]),
        (0, [1, -1], [np.nan] * 4, "transferred (weights cancel)", [1.2]),
        (3, [1, 0], [1, 2, 3, 4], "it has no action", []),
    ],
)
def test_transfer_steps_marks_only_best_actions(cell, code, transferred, expected_text, stars):
    maze, exact = rl.CostMaze([[0, 2], [3, 0]]), np.array([0.0, 5, 1, 2])
    figure = plots.transfer_steps(
        maze, cell, np.ones(25), np.ones((2, 25)), np.array(code), np.array(transferred), exact
    )
    assert expected_text in " ".join(get_texts(figure)) and "nan" not in " ".join(get_texts(figure))
    assert [x for line in figure.axes[-1].lines for x in line.get_xdata()] == pytest.approx(stars)


def test_panels_respects_user_style_and_leaves_rcparams_unchanged():
    style = {"font.size": 20, "legend.handlelength": 5, "axes.prop_cycle": "cycler(color='mk')"}
    with matplotlib.rc_context(style):
        expected = dict(dict.items(matplotlib.rcParams))
        figure, ax = plots.panels()
        plots.band(ax, [0, 1], rl.median_curve([[1, 2]]), "label")
        assert (ax.set_title("title").get_size(), ax.legend().handlelength, ax.lines[0].get_color()) == (20, 5, "m")
        render_png_and_pdf(figure)
        assert dict(dict.items(matplotlib.rcParams)) == expected


def test_rendering_leaves_figure_unchanged():
    figure, _ = plots.panels()
    expected = figure.dpi, figure.canvas, figure.get_layout_engine()
    render_png_and_pdf(figure)
    assert (figure.dpi, figure.canvas, figure.get_layout_engine()) == expected


def test_show_without_notebook_or_display_writes_png(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr("IPython.get_ipython", lambda: None)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    matplotlib.use("agg")
    plots.show(plots.maze(ROOM), "A room.")
    (path,) = tmp_path.iterdir()
    assert capsys.readouterr().out == f"A room.\nWrote {path}\n" and Image.open(path).size == (1000, 800)


@pytest.mark.parametrize("draw", [plots.maze, plots.cost_maze, plots.waypoint_maze, partial(plots.heat, values=[])])
def test_maze_plots_reject_task(draw):
    with pytest.raises(ValueError, match="got a Task"):
        draw(ax=plots.panels()[1], maze=ROOM.task())


@pytest.mark.parametrize("hue", ["C0", "#123456", "teal", (0.1, 0.2, 0.3), [0.1, 0.2, 0.3]])
def test_curves_accept_any_colour_and_label(hue):
    figure, ax = plots.panels()
    plots.band(ax, [0, 1], rl.curve([[1, 2], [3, 4]]), "$5 (10%) vs $10", hue)
    plots.runs(ax, [0, 1], [[1, 2], [3, 4]], r"$\odd$", hue)
    assert all(matplotlib.colors.same_color(line.get_color(), hue) for line in ax.lines)
    assert len(ax.legend().texts) == 2 and plots.png(figure)


def test_forest_draws_every_series_with_literal_labels():
    (figure, ax), label = plots.panels(size=(9, 4)), "$5 (10%) vs $10"
    series = {f"_{label} {index}": {label: rl.median([index])} for index in range(8)}
    plots.forest(ax, series)
    assert [line.get_xdata()[0] for line in ax.lines] == list(range(8)) and ax.get_xscale() == "linear"
    assert len({line.get_marker() for line in ax.lines}) == 8
    assert plots.png(figure) and {label, *series} <= set(get_texts(figure))


def test_specification_curve_aligns_choices_with_sorted_effects():
    settings = pd.DataFrame({"estimate": [3, 0.5, 1], "maze": ["$a_$", "b", "$a_$"], "steps": [100, 20, 20]})
    settings = settings.assign(low=settings.estimate - 0.1, high=settings.estimate + 0.1)
    figure = plots.specification_curve(settings, ["maze", "steps"], reference=1)
    top, bottom = figure.axes
    assert top.collections[1].get_offsets().tolist() == [[1, 0.5], [2, 1], [3, 3]]
    assert len(np.unique(top.collections[1].get_facecolors(), axis=0)) == 3
    labels = [label.get_text() for label in bottom.get_yticklabels()]
    marked = [[labels[round(line[:, 1].mean())] for line in lines.get_segments()] for lines in bottom.collections]
    assert marked == [["maze: b", "maze: $a_$", "maze: $a_$"], ["steps: 20", "steps: 20", "steps: 100"]]
    assert plots.png(figure)
    with pytest.raises(ValueError, match="lacks the columns .'gamma'"):
        plots.specification_curve(settings, ["gamma"])
