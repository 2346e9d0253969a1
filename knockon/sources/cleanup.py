"""Remove what no table needs any more: what killed runs spilled to disk, and staged files that have been revised."""

import shutil
import time
from typing import get_args

from knockon.sources.file_format import Kind
from knockon.sources.manifests import accepted_manifest, manifest_months, requested_manifest
from knockon.storage.home import Home

GRACE_SECONDS = 7 * 24 * 3600  # far longer than any run that might still be using them


def remove_unused_files(home: Home) -> None:
    threshold = time.time() - GRACE_SECONDS
    for folder in home.root.glob(".spill-*"):
        if folder.stat().st_mtime < threshold:
            shutil.rmtree(folder, ignore_errors=True)
    old = [path for path in home.staged.glob("[0-9a-f]*") if path.stat().st_mtime < threshold]
    if not old:
        return
    manifests = [
        read(home, kind, month)
        for kind in get_args(Kind)
        for month in manifest_months(home, kind)
        for read in (accepted_manifest, requested_manifest)
    ]
    in_use = {file.id for manifest in manifests for file in manifest.files}
    for path in old:
        if path.stem not in in_use and not (path.suffix == ".checksum" and path.with_suffix(".parquet").exists()):
            path.unlink(missing_ok=True)
