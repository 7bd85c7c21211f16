"""Compiles one form of every instruction and a seeded sample of others, and counts what each language cannot have."""

import argparse
import collections
import sys
from pathlib import Path

from ptxgen import Project
from tests.python import probes, sweep


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.python", description=__doc__)
    parser.add_argument("languages", nargs="*", default=sweep.LANGUAGES, help=" ".join(sweep.LANGUAGES))
    parser.add_argument("--sample", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    arguments, project, failed = parser.parse_args(), Project(), False
    sys.path.insert(0, str(Path(__file__).parents[2] / "generated/python"))
    for name in arguments.languages:
        language = sweep.Language(name, project)
        first = probes.first_of_each(project, language.has)
        others = probes.sample(project, language.has, arguments.sample + len(first), arguments.seed)
        forms = list(dict.fromkeys(first + others))[: len(first) + arguments.sample]
        failures = 0
        for failure in language.failures(forms, arguments.seed):
            print(f"{name}: {failure}", flush=True)
            failures, failed = failures + 1, True
        print(f"{name}: {len(forms) - failures} of {len(forms)} forms of {len(first)} instructions were read back")
        _print_obstacles(language, project)
    return int(failed)


def _print_obstacles(language, project):
    found = collections.defaultdict(collections.Counter)
    for instruction in project.instructions():
        for form in instruction.forms:
            found[language.obstacle(form)][instruction.name] += 1
    print(f"  has {found.pop(None).total():,} forms")
    for obstacle, counts in found.items():
        print(f"  lacks {counts.total():,} because {obstacle}: {', '.join(counts)}")


if __name__ == "__main__":
    sys.exit(main())
