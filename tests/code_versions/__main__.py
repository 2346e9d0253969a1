"""Record the fingerprints: `make code-versions`, or `make code-versions SAME="flights weather"`.

Logic that has changed is recorded only with a higher code version, or if it is named as giving the same results.
"""

import json
import shlex
import sys

from tests.code_versions.fingerprints import RECORD, changed_without_new_version, current, recorded

now = current()
if unexplained := [name for name in changed_without_new_version(recorded(), now) if name not in sys.argv[1:]]:
    names = shlex.join(unexplained)
    sys.exit(
        f"The logic behind these has changed: {names}\n"
        "Raise the code_version of each whose results can differ, so that users' homes rebuild it.\n"
        f'Name the others, as in: make code-versions SAME="{names}"'
    )
lines = [f"  {json.dumps(name)}: {json.dumps(entry)}" for name, entry in sorted(now.items())]
RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
