"""Create figures in the course's style without changing Matplotlib's settings, and render and display them."""

import os
from base64 import b64encode
from collections.abc import Callable, Iterable
from functools import wraps
from html import escape
from io import BytesIO
from tempfile import NamedTemporaryFile
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from numpy.typing import NDArray
from PIL import Image
lazy import IPython.display
lazy import matplotlib.pyplot as plt

# One Axes or an array of them, by the number of panels. Matplotlib's own stubs have no narrower type for it.
type PanelAxes = Any

# Each hue has its own line style, so that figures are legible in greyscale.
HUES = {
    "red": ("#d62728", "-"),
    "blue": ("#1f5fb4", "--"),
    "orange": ("#e68a00", "-."),
    "green": ("#2a8a3c", ":"),
    "purple": ("#7b3fa0", (0, (5, 1, 1, 1, 1, 1))),
    "grey": ("#555555", (0, (8, 3))),
}
STYLE: Any = {
    "image.interpolation": "none",
    "pdf.fonttype": 42,
    "axes.titlesize": "medium",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(**dict(zip(("color", "linestyle"), zip(*HUES.values())))),
    "legend.frameon": False,
    "legend.handlelength": 2.6,
}


def _apply_style[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Decorate `function` to run with STYLE in place of those rcParams that the user has left at their defaults."""

    @wraps(function)
    def call_with_style(*args: P.args, **kwargs: P.kwargs) -> R:
        style = {key: STYLE[key] for key in STYLE if matplotlib.rcParams[key] == matplotlib.rcParamsDefault[key]}
        with matplotlib.rc_context(style):
            return function(*args, **kwargs)

    return call_with_style


class _StyledAxes(Axes):
    """These methods read rcParams after the axes are created."""

    imshow, legend, set_title = map(_apply_style, (Axes.imshow, Axes.legend, Axes.set_title))  # type: ignore


class _StyledFigure(Figure):
    legend, savefig = map(_apply_style, (Figure.legend, Figure.savefig))  # type: ignore

    @_apply_style
    def add_subplot(self, *args: Any, **options: Any) -> Any:
        is_custom = options.keys() & {"projection", "polar", "axes_class"} or args and isinstance(args[0], Axes)
        return super().add_subplot(*args, **options if is_custom else options | {"axes_class": _StyledAxes})

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return png(self), {"width": round(100 * self.get_figwidth())}


def panels(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (6, 3.4), **options: object
) -> tuple[Figure, PanelAxes]:
    """Create a figure with a grid of axes. Any rcParams that you have changed override the course's style.

    Parameters
    ----------
    rows, columns : int, default=1
        The size of the grid.
    size : tuple of float, default=(6, 3.4)
        The width and height, in inches.
    **options : dict
        Passed to `Figure.subplots`, such as ``sharey=True``.

    Returns
    -------
    figure : Figure
        The figure, which pyplot does not track.
    axes : Axes or ndarray of shape (rows, columns)
        As from `Figure.subplots`, without dimensions of length 1.
    """
    figure = _StyledFigure(figsize=size, layout="compressed")
    return figure, figure.subplots(rows, columns, **options)  # type: ignore[call-overload]


def png(figure: Figure) -> bytes:
    """Render a figure as a PNG of 200 pixels per inch, with a palette of 256 colours to keep it small.

    Parameters
    ----------
    figure : Figure
        Any Matplotlib figure.

    Returns
    -------
    bytes
        The file's content.
    """
    return _encode_png(_render_pixels(figure))


def render_png_and_pdf(figure: Figure) -> tuple[bytes, bytes]:
    """Render a PNG as `png` does, and an undated vector PDF that reuses its layout, which halves the PDF's time."""
    image, layout_engine = png(figure), figure.get_layout_engine()
    with matplotlib.rc_context({"figure.autolayout": False, "figure.constrained_layout.use": False}):
        figure.set_layout_engine(None)  # with "none", savefig would still draw twice
        figure.savefig(file := BytesIO(), format="pdf", metadata={"CreationDate": None})
        figure.set_layout_engine(layout_engine)
    return image, file.getvalue()


def show(figure: Figure, alt: str, name: str | None = None) -> None:
    """Display a figure once, at 100 screen pixels per inch.

    A script opens a window, as `pyplot.show` does. Without a display, it writes a temporary PNG and prints its path.

    Parameters
    ----------
    figure : Figure
        Any Matplotlib figure.
    alt : str
        A description for readers who cannot see the figure.
    name : str, default=None
        If given, ``rlsupport reproduce`` saves the figure under this plain file name, which must be unique.
    """
    if _is_notebook():
        needs_pdf = name and os.environ.get("RLSUPPORT_PDF")
        image, pdf = render_png_and_pdf(figure) if needs_pdf else (png(figure), b"")
        _display_image(figure, image, alt, figure_name=name, pdf=b64encode(pdf).decode())
        return
    if plt.figure(figure).canvas.required_interactive_framework:
        plt.show()
    else:
        _write_temporary_file(png(figure), ".png", alt)
    plt.close(figure)


def animate[T](figure: Figure, draw: Callable[[T], object], frames: Iterable[T], alt: str) -> None:
    """Display a looping GIF, with its last frame as a PNG for print. A script writes a temporary file instead.

    Parameters
    ----------
    figure : Figure
        The figure. Its layout is fixed after the first frame.
    draw : callable
        ``draw(frame)`` updates the figure.
    frames : iterable
        The arguments of `draw`, in order.
    alt : str
        A description for readers who cannot see the animation.
    """
    pixels = []
    for frame in frames:
        draw(frame)
        pixels.append(_render_pixels(figure))
        figure.set_layout_engine("none")
    # The frames share one palette, so that the file stores only the differences between them.
    strip, height = Image.fromarray(np.vstack(pixels)).quantize(255, Image.Quantize.FASTOCTREE), len(pixels[0])
    first, *others = (strip.crop((0, top, strip.width, top + height)) for top in range(0, strip.height, height))
    durations = [300] * len(others) + [2000]
    first.save(file := BytesIO(), "gif", save_all=True, append_images=others, duration=durations, loop=0)
    if _is_notebook():
        _display_image(figure, _encode_png(pixels[-1]), alt, gif=file.getvalue())
    else:
        _write_temporary_file(file.getvalue(), ".gif", alt)


def _is_notebook() -> bool:
    return type(IPython.get_ipython()).__name__ not in ("NoneType", "TerminalInteractiveShell")


def _display_image(
    figure: Figure, image: bytes, alt: str, *, figure_name: str | None = None, pdf: str = "", gif: bytes = b""
) -> None:
    width, source = round(100 * figure.get_figwidth()), f"data:image/gif;base64,{b64encode(gif).decode()}"
    html = {"text/html": f'<img alt="{escape(alt)}" width="{width}" src="{source}">'} if gif else {}
    metadata = {"image/png": {"alt": alt, "width": width}, "figure": figure_name, "pdf": pdf}
    data = html | {"image/png": b64encode(image).decode(), "text/plain": alt}
    IPython.display.display(data, metadata={key: value for key, value in metadata.items() if value}, raw=True)


def _write_temporary_file(content: bytes, suffix: str, alt: str) -> None:
    with NamedTemporaryFile(prefix="rlsupport-", suffix=suffix, delete=False) as file:
        file.write(content)
    print(f"{alt}\nWrote {file.name}")


def _render_pixels(figure: Figure) -> NDArray[np.uint8]:
    dpi, canvas = figure.dpi, figure.canvas
    figure.dpi = 200
    try:
        (agg_canvas := FigureCanvasAgg(figure)).draw()
        return np.asarray(agg_canvas.buffer_rgba())[..., :3].copy()
    finally:
        figure.set(dpi=dpi, canvas=canvas)


def _encode_png(pixels: NDArray[np.uint8]) -> bytes:
    # Pillow's default, the octree, bands colour bars and shifts white; median cut is slower and less accurate.
    Image.fromarray(pixels).quantize(256, Image.Quantize.MAXCOVERAGE).save(file := BytesIO(), "png")
    return file.getvalue()
