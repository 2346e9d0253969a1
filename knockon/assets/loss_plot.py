"""A loss curve as a picture. Dagster shows pictures only inside Markdown."""

import base64
import io

import dagster as dg

from knockon.models.loss_curves import Curve


def loss_plot(curve: Curve) -> dg.MarkdownMetadataValue:
    from matplotlib.figure import Figure

    progress, figure = next(iter(curve[0])), Figure(figsize=(5.5, 3), layout="constrained")
    axes = figure.subplots()
    for name in curve[0]:
        if name.endswith("_loss"):
            points = [point[progress] for point in curve], [point[name] for point in curve]
            axes.plot(*points, marker=".", label=name.removesuffix("_loss"))
    axes.set(xlabel=progress, ylabel="loss")
    axes.legend(frameon=False)
    figure.savefig(picture := io.BytesIO(), format="png")
    return dg.MetadataValue.md(f"![Loss](data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()})")
