from knockon.dagster_project import ingest_cache
from knockon.sources.folder import files_under
from knockon.storage import warehouse
from tests.support import (
    SMALL_MONTHS,
    a_minute_later,
    knockon,
    revise,
)

FEBRUARY, MARCH = SMALL_MONTHS


def test_a_repeated_ingest_is_skipped_until_a_file_or_a_table_changes(home, source, monkeypatch):
    monkeypatch.setattr("knockon.storage.files.SETTLED_SECONDS", -1)
    sources = files_under(home, source)
    warehouse.rebind(home)

    def record():
        with ingest_cache.recording(home, SMALL_MONTHS, sources):
            pass
        return ingest_cache.is_up_to_date(home, SMALL_MONTHS, sources)

    assert record()
    assert "Nothing has changed" in knockon("ingest", *SMALL_MONTHS, "--source", source, "--home", home.root).stderr
    assert ingest_cache.is_up_to_date(home, [MARCH], sources)
    assert not ingest_cache.is_up_to_date(home, [MARCH, "2024-04"], sources)
    for change in (
        lambda: revise(source, MARCH, a_minute_later),
        (home.root / "tables/features/2024-02.parquet").unlink,
    ):
        assert record()
        change()
        assert not ingest_cache.is_up_to_date(home, SMALL_MONTHS, sources)
