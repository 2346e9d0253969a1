import re

from tests.support import published


def test_the_pages_work_offline_link_up_and_count_the_real_rows(small_home):
    pages = {path.name: path.read_text() for path in small_home.data_docs.glob("*.html")}
    assert pages.keys() == {"index.html", "2024-02.html", "2024-03.html"}
    links = {link for page in pages.values() for link in re.findall(r'(?:href|src)="(?!data:)([^"#]+)', page)}
    assert links == pages.keys()
    [(flights,)] = published(small_home, "select count(*) from flights where month(flight_date) = 3")
    assert f"{flights:,}" in pages["2024-03.html"]
    for (message,) in published(small_home, "select message from quality_warnings where month = '2024-03'"):
        assert message.split("'")[0] in pages["2024-03.html"]
