"""Tell `webhook_url` about failures and warnings. Without that setting, nothing is sent."""

import html
from collections.abc import Sequence
from typing import Literal

from knockon.months import as_ranges
from knockon.progress import log
from knockon.storage.home import Home

TIMEOUT_SECONDS = 10
RETRIES = 2


def notify(
    home: Home,
    event: Literal["failure", "warning"],
    messages: Sequence[str],
    job: str,
    months: Sequence[str] = (),
    run_id: str | None = None,
) -> None:
    """A webhook that is down never fails a run."""
    if not (home.settings.webhook_url and messages):
        return
    import requests
    from requests.adapters import HTTPAdapter, Retry

    heading = " ".join(filter(None, ["knockon", job, as_ranges(months), "failed" if event == "failure" else "warns"]))
    # Chat services read `text`, and would take these characters in a file's name for a link or a mention.
    text = html.escape(f"{heading}: {' | '.join(messages)}", quote=False)
    body = {"text": text, "event": event, "job": job, "months": [*months], "messages": [*messages], "run_id": run_id}
    retries = Retry(RETRIES, backoff_factor=0.5, status_forcelist=(500, 502, 503, 504), allowed_methods=None)
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retries.new(respect_retry_after_header=False)))
        try:
            response = session.post(
                home.settings.webhook_url, json=body, timeout=TIMEOUT_SECONDS, allow_redirects=False
            )
            problem = f"HTTP {response.status_code}" if response.status_code >= 300 else ""
        except requests.RequestException as error:
            problem = type(error).__name__  # its message holds the address, which is often a secret
    if problem:
        log(f"Warning: webhook_url did not take the message ({problem})")
