"""Files that people take for the ones that knockon reads. Each is told by a few headers, and gets its own advice."""

UNSUPPORTED = {
    ("CARRIERCODE", "DATEMMDDYYYY", "FLIGHTNUMBER"): (
        "it is from BTS's Detailed Statistics form, which gives only one end of each flight: download "
        '"Reporting Carrier On-Time Performance" from TranStats, or run `knockon ingest` without --source'
    ),
    ("ARRFLIGHTS", "ARRDEL15", "CARRIERCT"): (
        "it is BTS's monthly summary of delay causes, which has no single flights: download "
        '"Reporting Carrier On-Time Performance" from TranStats'
    ),
    ("RAWTEXT", "ISSUETIME"): (
        "it is the Aviation Weather Center's table of TAFs: save its column raw_text as text, or use IEM's table"
    ),
    ("STATION", "DATE", "WND", "TMP"): (
        "it is NOAA's Integrated Surface Database (ISD): download the station's Local Climatological Data (LCD)"
    ),
    ("STATION", "DATE", "PRCP"): (
        "it is NOAA's daily summaries, which have no hourly reports: download Local Climatological Data (LCD)"
    ),
}


def why_unsupported(normalised_headers: set[str]) -> str | None:
    return next((reason for headers, reason in UNSUPPORTED.items() if normalised_headers.issuperset(headers)), None)
