"""Clear what no table needs any more: spill left by killed runs, and parses of files that were since revised."""

import shutil
import time

from knockon.assets.sources.manifests import manifest_months, read_manifest
from knockon.assets.storage.home import Home

GRACE_SECONDS = 7 * 24 * 3600  # far longer than any run that might still be using them


def sweep(home: Home) -> None:
    before = time.time() - GRACE_SECONDS
    for folder in home.root.glob(".spill-*"):
        if folder.stat().st_mtime < before:
            shutil.rmtree(folder, ignore_errors=True)
    old = [path for path in (home.root / "staged").glob("[0-9a-f]*") if path.stat().st_mtime < before]
    if old:
        manifests = [
            read_manifest(home, kind, month) for kind in ("flights", "weather") for month in manifest_months(home, kind)
        ]
        in_use = {file.id for manifest in manifests for file in manifest.files}
        for path in old:
            if path.stem not in in_use:
                path.unlink(missing_ok=True)
