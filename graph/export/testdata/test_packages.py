"""Runs bioimageio.core's own test on each package in FOLDER, and prints their authors and licences as JSON."""

import json
import sys
from pathlib import Path

from bioimageio.core import test_model
from bioimageio.spec import load_model_description


def main(folder: Path) -> None:
    found = {}
    for path in sorted(folder.glob("*.zip")):
        summary = test_model(path)
        assert summary.status == "passed", summary.format()
        model = load_model_description(path)
        found[path.stem] = [[author.name for author in model.authors], model.license]
    print(json.dumps(found))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
