"""Sliders over a figure that stays in the notebook as an ordinary picture."""

import io
from collections.abc import Callable
from typing import Any

from .messages import say
from .place import in_colab

# After a reload, JupyterLab brings a widget back but no longer updates a plain picture. With no
# kernel it is the other way round. So both are shown, and these rules hide the one that is dead.
WHILE_LIVE = """<style>
.labcheck-live { display: none }
.jp-OutputArea .labcheck-live { display: block; max-width: 100%; align-self: start }
.jp-OutputArea-child:has(.labcheck-live) + .jp-OutputArea-child,
.jp-OutputArea-child:has(+ .jp-OutputArea-child .labcheck-live) .labcheck-note { display: none }
</style>"""
WHILE_DEAD = """<style>
.labcheck-note { display: none }
.jp-OutputArea .labcheck-note { display: block }
.jp-OutputArea-child:has(.labcheck-note) + .jp-OutputArea-child:not(:has(.labcheck-live))
{ display: none }
</style>"""
WIDGET = "application/vnd.jupyter.widget-view+json"


def explore(draw: Callable[..., Any], **sliders: Any) -> None:
    """Show the figure that `draw` returns, and redraw it whenever a slider moves."""
    import ipywidgets
    import matplotlib.pyplot as plt
    from IPython.display import Image, display

    def picture() -> bytes:
        figure = draw(**{name: slider.value for name, slider in sliders.items()})
        png = io.BytesIO()
        # An opaque background keeps the axes legible in a dark theme.
        figure.savefig(png, format="png", facecolor="white")
        plt.close(figure)
        return png.getvalue()

    def redraw(change: object) -> None:
        live.value = png = picture()
        if not in_colab():
            still.update(Image(png))

    for name, slider in sliders.items():
        slider.description = slider.description or name
        slider.style.description_width = "initial"
        slider.layout.width = "32em"
        slider.continuous_update = False
        slider.observe(redraw, "value")
    live = ipywidgets.Image(value=(first := picture())).add_class("labcheck-live")
    if in_colab():  # which has none of the page that those rules are for
        display(ipywidgets.VBox([*sliders.values(), live]))
        return
    controls = ipywidgets.VBox([*sliders.values(), live, ipywidgets.HTML(WHILE_LIVE)])
    note = say("explore.no-slider")
    display({"text/html": f'{WHILE_DEAD}<p class="labcheck-note">{note}</p>'}, raw=True)
    view = {"model_id": controls.model_id, "version_major": 2, "version_minor": 0}
    display({WIDGET: view, "text/plain": note}, raw=True)
    still = display(Image(first), display_id=True)
