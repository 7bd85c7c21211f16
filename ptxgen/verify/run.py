"""A whole verification: the gates with each ptxas, then the wrappers."""

from __future__ import annotations

import math
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from ptxgen.emit import tree
from ptxgen.errors import InputError
from ptxgen.spec.catalog import forms_by_id
from ptxgen.toolchain import locate, process
from ptxgen.toolchain.compilers import Nvrtc
from ptxgen.toolchain.ptxas import Ptxas
from ptxgen.verify import examples, headers
from ptxgen.verify.gates import GateCheck
from ptxgen.verify.report import Progress, Report
from ptxgen.verify.subject import Subject


def verify(
    project: Subject,
    names: Iterable[str] = (),
    ptxas: Sequence[Path] = (),
    nvrtc: Sequence[Path] = (),
    stages: Sequence[str] = ("gates", "wrappers"),
    targets: Sequence[str] = (),
    sample: int | None = None,
    thorough: bool = False,
    timeout: float = process.TIMEOUT,
    progress: Progress = lambda stage, done, total: None,
) -> Report:
    """Holds the named instructions, or all, against the tools given, or those that are installed."""
    if not 0 < timeout < math.inf:
        raise InputError.of(f"the time limit must be a positive number of seconds, not {timeout}")
    lowered = project.lowered(names)
    instructions = [each.instruction for each in lowered]
    report = Report(forms=len(forms_by_id(instructions)))
    assemblers = [Ptxas.at(path, timeout) for path in ptxas or filter(None, [locate.program("ptxas")])]
    if not assemblers:
        raise InputError.of(f"no ptxas was found; {locate.HOW_TO_GET}, or give --ptxas PATH")
    report.tools += map(str, assemblers)
    if "gates" in stages:
        only = [project.target(name) for name in targets]
        if strange := [name for name in only if all(name not in each.targets for each in assemblers)]:
            raise InputError.of(f"{' and '.join(report.tools)} cannot assemble for {strange[0]}; give another --ptxas")
        GateCheck(instructions, project.templates, thorough, only, sample).run(assemblers, report, progress)
    if "wrappers" in stages:
        compilers = [Nvrtc(path, timeout) for path in nvrtc or filter(None, [locate.nvrtc()])]
        compilers.sort(key=lambda each: each.release, reverse=True)
        if not compilers and "gates" not in stages:
            raise InputError.of(f"no NVRTC was found; {locate.HOW_TO_GET}, or give --nvrtc PATH")
        report.tools += map(str, compilers)
        with tempfile.TemporaryDirectory(prefix="ptxgen-") as folder:
            tree.synchronise(Path(folder), examples.headers_for(project, lowered), (), check=False)
            builds = [headers.Build(project, each, assemblers, Path(folder, "include")) for each in compilers]
            splicing = all(each.splices for each in compilers[:1])
            headers.check(
                builds,
                (site for each in lowered for site in headers.sites(each, thorough, splicing, bool(sample))),
                report,
                progress,
            )
            examples.check(builds, instructions, report, progress)
    return report
