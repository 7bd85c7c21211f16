"""Compiles samples of forms to cubins with a real kernel language, and reads each one back from the PTX."""

import functools
import importlib
import itertools
import os
import random
import warnings
from unittest import mock

from ptxgen.core.gates import Version
from tests.python import probes, readback

LANGUAGES = ("cute", "triton", "gluon")
_PREFERRED = ("sm_90a", "sm_100a", "sm_120a")
_BATCH = 24


class Language:
    def __init__(self, name, project):
        self.name, self.project = name, project
        kernels = importlib.import_module(f"tests.python.{'cute' if name == 'cute' else 'triton'}_kernels")
        self._compile = functools.partial(kernels.compile_probes, **({} if name == "cute" else {"language": name}))
        toolkits = project.catalog.tables.toolkits
        targets = dict.fromkeys((*_PREFERRED, *kernels.TARGETS))
        self.versions = {target: toolkits[Version(*kernels.toolkit(target))] for target in targets}
        self.target_for = functools.cache(
            lambda gate: next((target for target, ptx in self.versions.items() if gate.allows(target, ptx)), None)
        )

    def obstacle(self, form):
        """Why the language cannot have the form; None if it can."""
        if self.name == "triton" and not form.is_elementwise:
            return "it is not elementwise"
        if self.target_for(form.gate):
            return None
        if any(target in form.gate.versions for target in self.versions) and not form.gate.removed:
            return f"it needs a PTX version after {max(self.versions.values())}"
        return "none of the language's targets has it"

    def has(self, form):
        return self.obstacle(form) is None

    def failures(self, forms, seed=0):
        """Calls each form by its name or by its opcode, as chance has it."""
        chooser = random.Random(seed)
        calls = [probes.Probe(probes.site(self.project, form), chooser.choice(("pinned", "opcode"))) for form in forms]

        def group(probe):  # one kernel cannot mix CTA groups
            return self.target_for(probe.form.gate), "cta_group::2" in probe.form.opcode

        for (target, _), members in itertools.groupby(sorted(calls, key=group), group):
            pending = list(members)
            for start in range(0, len(pending), _BATCH):
                yield from self._failures(pending[start : start + _BATCH], target)

    def _failures(self, batch, target):
        stopping = (hazard for probe in batch for hazard in probe.form.hazards if hazard.stops)
        allowed = {f"PTXGEN_ALLOW_{hazard.name.upper()}": "1" for hazard in stopping}
        try:
            with warnings.catch_warnings(), mock.patch.dict(os.environ, allowed):
                warnings.simplefilter("ignore")  # hazards
                ptx, cubin = self._compile(batch, target)
        except Exception as error:
            if len(batch) == 1:
                yield f"{batch[0].form.id} by {batch[0].how} for {target}: {str(error)[-1500:]}"
            else:
                yield from self._failures(batch[: len(batch) // 2], target)
                yield from self._failures(batch[len(batch) // 2 :], target)
            return
        assert cubin.startswith(b"\x7fELF")
        for probe, part in zip(batch, ptx.split("// probe")[1:], strict=True):
            if any(hazard.has_workaround for hazard in probe.form.hazards):
                continue  # it has assembled, and its text may be that of the workaround
            if problem := readback.mismatch(probe.form, probe.site.leaf.operands, part):
                yield f"{probe.form.id} by {probe.how} for {target}: {problem}"
