"""Sets up a proof: the commands, a scratch folder, and the headers that the new calls need."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from ptxgen import bundled
from ptxgen.build import database
from ptxgen.migrate.evidence import Proof
from ptxgen.migrate.model import Conversion
from ptxgen.migrate.proof.trials import EditsFor, Trials, Verdicts
from ptxgen.settings import Settings


class Prover:
    def __init__(
        self,
        compile_commands: Path,
        settings: Settings,
        stems: Collection[str],
        render: Callable[[Settings], None],
        progress: Callable[[str], None],
    ) -> None:
        """`stems` are those of the project's instructions, and `render` writes what some settings ask for."""
        self._commands, self._unusable = database.read(compile_commands)
        self._settings, self._stems, self._render, self._progress = settings, stems, render, progress

    def run(
        self, conversions: Sequence[Conversion], edits_for: EditsFor, added: Mapping[Path, bytes]
    ) -> tuple[Proof, Verdicts]:
        """`added` has the header of `--into`, which takes the place of all others."""
        headers = {header for conversion in conversions for header in conversion.replacement.headers}
        with tempfile.TemporaryDirectory(prefix="ptxgen-", ignore_cleanup_errors=True) as name:
            proof = Proof(skipped=list(self._unusable))
            if added:
                trials = Trials(conversions, edits_for, Path(name), [], self._progress, added)
                return proof, trials.run(self._commands, proof)
            own = self._own_headers(conversions, headers, Path(name))
            are_own = [(own / header).exists() for header in headers]
            if any(are_own):
                proof.include_folders.append(self._settings.out.absolute() / "include")
            if not all(are_own):
                proof.include_folders.append(bundled.INCLUDE)
            trials = Trials(conversions, edits_for, Path(name), [own, bundled.INCLUDE], self._progress, {})
            return proof, trials.run(self._commands, proof)

    def _own_headers(self, conversions: Sequence[Conversion], headers: Collection[str], scratch: Path) -> Path:
        """The include folder of the project as `ptxgen render` will leave it, as far as the new calls need it."""
        settings, specs, out = self._settings, scratch / "specs", scratch / "generated"
        new = {spec for each in conversions if (spec := each.replacement.spec) and spec.name not in self._stems}
        named = {part for header in headers for part in PurePosixPath(header).with_suffix("").parts[1:]}
        only = tuple(sorted(named & {*self._stems, *(spec.name for spec in new)}))
        is_own = settings.specs or settings.templates or settings.namespace != Settings.namespace
        if only and (is_own or settings.include_prefix != Settings.include_prefix):
            if new:
                specs.mkdir()
                settings = replace(settings, specs=(*settings.specs, specs))
            for spec in new:
                (specs / f"{spec.name}.yaml").write_text(spec.text)
            self._progress("rendering the project's headers")
            self._render(replace(settings, out=out, emit=("cuda",), only=only, used_by=(), single_header=None))
        return out / "include"
