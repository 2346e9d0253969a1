"""The process in which the Python API forecasts. It reads one job on standard input, and answers on standard output."""

import pickle
import sys

from knockon.errors import UserError
from knockon.live.briefing import Request, brief
from knockon.live.startup import prepare_for_brief_run
from knockon.live.what_if import Scenario
from knockon.storage.home import Home

SWAPS = 10


def main() -> None:
    prepare_for_brief_run()
    path, result, as_of, what_ifs, file, source, fetch_weather, limits = pickle.load(sys.stdin.buffer)
    answer: object
    try:
        scenario, swaps = Scenario.parse(as_of, *what_ifs), SWAPS if result == "swaps" else 0
        briefing = brief(Home.at(path), Request(file, source, fetch_weather, scenario, swaps, limits), as_of)
        answer = getattr(briefing, result), briefing.outcome.live.notes
    except UserError as error:
        answer = UserError(str(error))
    pickle.dump(answer, sys.stdout.buffer)


if __name__ == "__main__":
    main()
