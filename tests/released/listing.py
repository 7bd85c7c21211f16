"""Prints a call of every form of release 0.2.0, one JSON object a line.

This runs with the release's own `ptxgen` on the path, so it uses that release's modules, not today's.
"""

import json

from ptxgen import Project
from ptxgen.cxx import calls
from ptxgen.verify.headers import sites


def main():
    project = Project()
    for lowered in project.lowered():
        for site in sites(lowered, thorough=True):
            kernel, gate = calls.kernel(site, "k"), site.form.gate
            # Preferring `a` targets puts most calls on the same few, so that they share a file.
            target = min(gate.versions, key=lambda name: (not name.endswith("a"), name == "sm_101a"))
            call = {
                "instruction": site.form.instruction,
                "form": site.form.id,
                "function": site.wrapper.name,
                "header": site.header,
                "target": target,
                "parameters": ", ".join(kernel.parameters),
                "statement": kernel.statement,
            }
            print(json.dumps(call))


if __name__ == "__main__":
    main()
