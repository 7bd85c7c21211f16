"""Proves gates with ptxas in both directions, and probes what the rules exclude."""

from __future__ import annotations

import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ptxgen.core.gates import Gate, Version
from ptxgen.core.model import Deviation, Form, Instruction, Variant
from ptxgen.errors import Location
from ptxgen.outputs.environment import Templates
from ptxgen.toolchain.ptxas import Ptxas
from ptxgen.verify.exclusions import Exclusion, left_out
from ptxgen.verify.probes import Oracle
from ptxgen.verify.probes import probe as probe_text
from ptxgen.verify.report import Failure, Progress, Report, chunks, in_parallel

BATCH = 4000
MAX_DIAGNOSED = 8  # failures whose real gate is measured, which takes a run for each target

# Each check is named after the exception that would waive its failure.
_FAILURES = {
    "refuses": ("refused", "the spec allows this on {target} with PTX {version}"),
    "allows-older-ptx": (
        "gate too high",
        "{tool} takes this on {target} with PTX {version}, before the spec's version",
    ),
    "allows-other-target": ("gate too narrow", "{tool} takes this on {target}, which the spec leaves out"),
    "allows-excluded": ("missing form", "{exclusion} excludes this, and {tool} takes it on {target}"),
}


@dataclass(frozen=True, slots=True, eq=False)
class _Probe:
    form: Form
    text: str
    exclusion: Exclusion | None = None  # what leaves it out of the spec


@dataclass(frozen=True)
class _Batch:
    oracle: Oracle
    check: str
    probes: list[_Probe]

    def surprises(self) -> list[tuple[_Probe, str]]:
        refused = self.oracle.refusals([probe.text for probe in self.probes], expected=self.check != "refuses")
        if self.check == "refuses":
            return [(self.probes[n], words) for n, words in sorted(refused.items())]
        return [(probe, "") for n, probe in enumerate(self.probes) if n not in refused]


class GateCheck:
    def __init__(
        self,
        instructions: Sequence[Instruction],
        templates: Templates,
        thorough: bool,
        only: Sequence[str] = (),
        sample: int | None = None,
    ) -> None:
        self.instructions = {instruction.name: instruction for instruction in instructions}
        self.templates, self.only, self.thorough, self.sample = templates, only, thorough, sample
        self.sampled: set[str] = set()  # instructions with forms that a sample left out
        self.targets = instructions[0].variants[0].tables.targets
        self.legal: dict[Gate, list[_Probe]] = {}
        self.excluded: dict[Gate, list[_Probe]] = {}
        for instruction in instructions:
            probes = [_Probe(form, probe_text(form)) for form in instruction.forms]
            for legal in probes:
                self.legal.setdefault(legal.form.gate, []).append(legal)
            for form, text, exclusion in left_out(instruction, {legal.text for legal in probes}, thorough):
                self.excluded.setdefault(form.gate, []).append(_Probe(form, text, exclusion))

    def run(self, assemblers: Sequence[Ptxas], report: Report, progress: Progress) -> None:
        for gate, probes in self.legal.items():
            if not any(self._reachable(gate, ptxas) for ptxas in assemblers):
                report.unchecked += [probe.form.id for probe in probes]
        known = {name for ptxas in assemblers for name in self._known(ptxas)}
        report.targets = [name for name in self.targets.by_name if name in known]
        report.unchecked_targets = self._unchecked_targets(assemblers)
        report.excluded = sum(map(len, self.excluded.values()))
        for ptxas in assemblers:
            self._run_one(ptxas, report, progress)

    def _unchecked_targets(self, assemblers: Sequence[Ptxas]) -> dict[str, int]:
        """For each target that is wanted, the forms that the specs allow there although no ptxas was asked there."""
        counts = dict.fromkeys(self.targets.by_name, 0)
        for gate, probes in self.legal.items():
            asked = {name for ptxas in assemblers for name in self._reachable(gate, ptxas)}
            for name in gate.versions.keys() - asked:
                counts[name] += len(probes)
        return {name: count for name, count in counts.items() if count and (not self.only or name in self.only)}

    def _known(self, ptxas: Ptxas) -> list[str]:
        return [
            name
            for name, t in self.targets.by_name.items()
            if name in ptxas.targets and t.first <= ptxas.newest_ptx and (not self.only or name in self.only)
        ]

    def _reachable(self, gate: Gate, ptxas: Ptxas) -> list[str]:
        return [
            name
            for name, version in gate.entries
            if name in ptxas.targets and version <= ptxas.newest_ptx and (not self.only or name in self.only)
        ]

    def _plan(self, gate: Gate, ptxas: Ptxas) -> Iterator[tuple[str, str, Version]]:
        """The (check, target, version) triples for forms with this gate."""
        newest = ptxas.newest_ptx
        if min(gate.versions.values()) > newest:
            return
        last = max(v for v in self.targets.versions if v <= newest and not (gate.removed and v >= gate.removed))
        for name in self._known(ptxas):
            first, stated = self.targets.by_name[name].first, gate.versions.get(name)
            if stated is None:
                yield "allows-other-target", name, max(first, last)
                continue
            if stated <= newest:
                yield "refuses", name, stated
            if earlier := [
                version for version in self.targets.versions if first <= version < stated and version <= newest
            ]:
                yield "allows-older-ptx", name, earlier[-1]
        for name in self._reachable(gate, ptxas)[-1:]:
            if last > gate.versions[name]:
                yield "refuses", name, last
            if gate.removed and gate.removed <= newest:
                yield "allows-other-target", name, gate.removed

    def _sampler(self, probes: list[_Probe]) -> Callable[[], list[_Probe]]:
        """Draws all the probes; or with a sample size, that many of each variant's, others each time."""
        if not (size := self.sample):
            return lambda: probes
        rng, groups = random.Random(0), dict[Variant, list[_Probe]]()
        for probe in probes:
            groups.setdefault(probe.form.variant, []).append(probe)
        self.sampled.update(variant.instruction for variant, group in groups.items() if len(group) > size)
        return lambda: [probe for group in groups.values() for probe in rng.sample(group, min(size, len(group)))]

    def _batches(self, ptxas: Ptxas) -> list[_Batch]:
        planned: dict[tuple[str, str, Version], list[_Probe]] = {}
        for gate, probes in self.legal.items():
            steps = list(self._plan(gate, ptxas))
            whole = next((step for step in steps if step[0] == "refuses"), None)
            draw = self._sampler(probes)
            for step in steps:
                planned.setdefault(step, []).extend(probes if step == whole else draw())
        for gate, probes in self.excluded.items():
            # Whatever a target has, its `a` target has too, and only the oldest has what was removed since.
            reachable, draw = self._reachable(gate, ptxas), self._sampler(probes)
            for name in dict.fromkeys([*reachable[:1], *(name for name in reachable if name.endswith("a"))]):
                planned.setdefault(("allows-excluded", name, ptxas.newest_ptx), []).extend(draw())
        return [
            _Batch(Oracle(ptxas, target, version, self.templates, self.thorough), check, part)
            for (check, target, version), probes in planned.items()
            for part in chunks(probes, BATCH)
        ]

    def _run_one(self, ptxas: Ptxas, report: Report, progress: Progress) -> None:
        batches = self._batches(ptxas)
        waivers = _Waivers(list(self.instructions.values()), ptxas.release)
        causes: dict[tuple[str, Location, object], tuple[_Batch, _Probe, str, set[_Probe]]] = {}
        for batch, surprises in zip(batches, in_parallel(str(ptxas), _Batch.surprises, batches, progress), strict=True):
            report.checks += len(batch.probes)
            for probe, words in surprises:
                if waivers.cover(batch, probe):
                    report.waived += 1
                    continue
                where = probe.exclusion.where if probe.exclusion else probe.form.variant.where
                cause = None if probe.exclusion else (probe.form.gate, re.sub(r"\d+", "", words))
                causes.setdefault((batch.check, where, cause), (batch, probe, words, set()))[3].add(probe)
        for (check, where, _), (batch, example, words, probes) in causes.items():
            kind, message = _FAILURES[check]
            report.failures.append(
                Failure(
                    kind,
                    where,
                    example.form.id if not example.exclusion else example.form.ptx,
                    message.format(
                        tool=ptxas,
                        target=batch.oracle.target,
                        version=batch.oracle.version,
                        exclusion=example.exclusion,
                    ),
                    str(ptxas),
                    words,
                    "" if example.exclusion else self.targets.describe(example.form.gate),
                    self._enforced(example, ptxas)
                    if len(report.failures) < MAX_DIAGNOSED and not example.exclusion
                    else "",
                    len(probes),
                )
            )
        unproved = {deviation for name in self.sampled for deviation in self.instructions[name].deviations}
        for deviation in [] if self.only else [stale for stale in waivers.stale(batches) if stale not in unproved]:
            message = f"{ptxas} needs no '{deviation.kind}' exception here; remove it, or narrow its 'releases'"
            report.failures.append(Failure("stale exception", deviation.where, "", message, str(ptxas)))

    def _enforced(self, each: _Probe, ptxas: Ptxas) -> str:
        """The gate that this ptxas enforces on the targets that it knows."""

        def accepts(target: str, version: Version) -> bool:
            return not Oracle(ptxas, target, version, self.templates).refusals([each.text], expected=True)

        found, guess = {}, None
        for name in self._known(ptxas):
            versions = [v for v in self.targets.versions if self.targets.by_name[name].first <= v <= ptxas.newest_ptx]
            # Most targets share a version, so the search starts at the last one found and walks from there.
            at = next((n for n, version in enumerate(versions) if guess and version >= guess), len(versions) - 1)
            if not accepts(name, versions[at]):
                if at == len(versions) - 1 or not accepts(name, versions[-1]):
                    continue
                at = len(versions) - 1
            while at and accepts(name, versions[at - 1]):
                at -= 1
            guess = found[name] = versions[at]
        return self.targets.among(self._known(ptxas)).describe(self.targets.gate(found))


class _Waivers:
    """The specs' exceptions for one ptxas release, and which of them it needed."""

    def __init__(self, instructions: Sequence[Instruction], release: Version) -> None:
        self.tests = {
            variant: [
                (deviation, variant.test(deviation.when))
                for deviation in instruction.deviations
                if deviation.releases[0] <= release <= deviation.releases[1]
            ]
            for instruction in instructions
            for variant in instruction.variants
        }
        self.unused = dict.fromkeys(deviation for tests in self.tests.values() for deviation, _ in tests)

    def _matching(self, batch: _Batch, each: _Probe) -> list[Deviation]:
        return [
            deviation
            for deviation, holds in self.tests[each.form.variant]
            if deviation.kind == batch.check
            and batch.oracle.target in deviation.targets.versions
            and holds(each.form.row)
        ]

    def cover(self, batch: _Batch, each: _Probe) -> bool:
        for deviation in (matching := self._matching(batch, each)):
            self.unused.pop(deviation, None)
        return bool(matching)

    def stale(self, batches: Sequence[_Batch]) -> list[Deviation]:
        """Exceptions that waived nothing, although this ptxas was asked about what they cover."""
        idle = {variant for variant, tests in self.tests.items() if any(d in self.unused for d, _ in tests)}
        asked = {
            d
            for batch in batches
            if idle
            for probe in batch.probes
            if probe.form.variant in idle
            for d in self._matching(batch, probe)
        }
        return [deviation for deviation in self.unused if deviation in asked]
