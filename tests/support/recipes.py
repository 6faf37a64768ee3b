"""Runs the commands of docs/recipes.md, as they stand on the page."""

import os
import re

from harness import BUILD, ROOT, run

PAGE = (ROOT / "docs" / "recipes.md").read_text()


def section(heading):
    return re.search(rf"^#+ {heading}\n(.*?)(?=^##|\Z)", PAGE, re.M | re.S)[1]


def shell(script, **options):
    environment = {"PATH": f"{BUILD}:{os.environ['PATH']}", "HOME": os.getcwd()}
    return run(["sh", "-ec", script], env=environment, **options)


def follow(heading, **options):
    [script] = re.findall(r"```sh\n(.*?)```", section(heading), re.S)
    return shell(script, **options)
