"""Great Expectations' Data Docs: a page for each month's result, and an index of them."""

from functools import cache
from typing import Any

from knockon.storage.files import write_text
from knockon.storage.partitions import Partition


def write_page(partition: Partition, result: Any) -> None:
    from great_expectations.render.renderer import ValidationResultsPageRenderer

    folder = partition.home.data_docs
    page = _page_view().render(ValidationResultsPageRenderer().render(result), show_how_to_buttons=False)
    write_text(folder / f"{partition.table.name}-{partition.month}.html", page)
    with partition.home.lock("data-docs"):
        links = "".join(f'<li><a href="{path.name}">{path.stem}</a>' for path in sorted(folder.glob("*-*.html")))
        write_text(folder / "index.html", f"<!doctype html><title>Data Docs</title><h1>Data Docs</h1><ul>{links}</ul>")


@cache
def _page_view() -> Any:
    from great_expectations.render.view import DefaultJinjaPageView

    return DefaultJinjaPageView()
