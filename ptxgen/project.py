"""The Python API: specs and settings, and everything that can be made from them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from ptxgen.cxx import availability, calls
from ptxgen.cxx.names import Style
from ptxgen.cxx.wrappers import Lowered, Site, lower_all
from ptxgen.emit import portable, tree
from ptxgen.emit.environment import Templates
from ptxgen.emit.files import Renderer
from ptxgen.emit.views import view
from ptxgen.errors import InputError, Invalid
from ptxgen.settings import Settings
from ptxgen.spec.catalog import Catalog, forms_by_id
from ptxgen.spec.gates import Gate


@dataclass(frozen=True)
class FormInfo:
    """One entry of `ptxgen list --json`."""

    id: str
    instruction: str
    opcode: str
    function: str
    header: str
    effect: str
    targets: dict[str, str]
    available: str  # a condition for `#if` and `if constexpr`


class Project:
    """Raises `InputError` for anything that is wrong with the specs, the settings or an argument."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self.style = Style(self.settings.namespace, self.settings.include_prefix)
        self.catalog = Catalog(self.settings.folders)
        self._lowered: dict[str, Lowered] = {}

    @cached_property
    def templates(self) -> Templates:
        return Templates(self.settings.templates)

    @cached_property
    def renderer(self) -> Renderer:
        return Renderer(self.catalog.tables, self.style, self.templates)

    def lowered(self, names: Iterable[str] = ()) -> list[Lowered]:
        """The wrappers of the named instructions; by default of those in the `only` setting, or of all."""
        instructions = self.catalog.instructions(list(names) or self.settings.only)
        new = lower_all((each for each in instructions if each.name not in self._lowered), self.style)
        self._lowered |= {each.instruction.name: each for each in new}
        return [self._lowered[each.name] for each in instructions]

    def files(self) -> list[tree.File]:
        """The headers, docs and schemas, without those that list all instructions."""
        renderer = self.renderer
        own = (file for each in self.lowered() for file in (*renderer.headers(each), *renderer.docs(each)))
        stems = [each.instruction.stem for each in self.lowered()]
        return [*renderer.support(), *own, *portable.files(self.catalog, stems, renderer)]

    def render(self, check: bool = False) -> tree.Changes:
        """Brings the output folder up to date. With `check`, only reports what is stale.

        With the `only` setting, the files of other instructions that are already there stay as they are.
        """
        out, files = self.settings.out, self.files()
        listed = [each.instruction for each in self.lowered()]
        present = tree.owned(out, [f"include/{self.style.prefix}", "docs", "schema"])
        stems = {path: PurePosixPath(source).stem.replace(".", "_") for path, source in present.items()}
        chosen, there = {each.stem for each in listed}, set(stems.values()) & set(self.catalog.stems)
        if self.settings.only and there - chosen:
            present = {path: source for path, source in present.items() if stems[path] in chosen}
            listed = [] if chosen <= there else self.catalog.instructions(sorted(there | chosen))
        files += self.renderer.listings(listed) if listed else []
        return tree.synchronise(out, files, present, check)

    def target(self, name: str) -> str:
        """The table's name of a target given as `sm_90`, `SM_90` or `90`."""
        try:
            return self.catalog.tables.targets.named(name).name
        except Invalid as error:
            raise InputError.of(str(error)) from None

    def forms(self, names: Iterable[str] = (), target: str | None = None) -> Iterator[FormInfo]:
        """The forms of the named instructions, or of all; with `target`, those that it has."""
        lowered = {each.instruction.name: each for each in self.lowered(names)}
        wanted = self.target(target) if target else None
        gates: dict[Gate, dict[str, str]] = {}
        for identity, form in forms_by_id(each.instruction for each in lowered.values()).items():
            gate = form.gate
            if wanted is None or wanted in gate.versions:
                site = lowered[form.instruction].site(form)
                if gate not in gates:
                    gates[gate] = {name: str(version) for name, version in gate.entries}
                available = availability.condition(gate, self.catalog.tables, self.style.macro)
                yield FormInfo(
                    identity,
                    form.instruction,
                    form.opcode,
                    site.wrapper.name,
                    site.header,
                    form.effect,
                    gates[gate],
                    available,
                )

    def site(self, identity: str) -> Site:
        """How the form with this id is called."""
        form = self.catalog.form(identity)
        return self.lowered([form.instruction])[0].site(form)

    def show(self, name: str) -> str:
        """An instruction's signatures, gates and notes as plain text."""
        (lowered,) = self.lowered([name])
        return self.templates.render(
            "text/show.txt.j2", lowered=lowered, instruction=lowered.instruction, view=view(lowered)
        )

    def example(self, identities: Iterable[str]) -> str:
        """One CUDA file with a kernel for each form, which calls its wrapper."""
        sites = [self.site(identity) for identity in identities]
        targets = self.catalog.tables.targets
        common = [targets.by_name[name] for name in targets.meet(tuple(site.form.gate for site in sites)).versions]
        # Current toolkits start at sm_75.
        target = next((each.name for each in common if each.number >= 75), common[-1].name if common else "")
        build = f'nvcc -std=c++17 -I"$(ptxgen --include-dir)" -gencode arch={target.replace("sm", "compute")},code={target} -c'
        return self.source([calls.kernel(site, f"form_{n}") for n, site in enumerate(sites)], build if target else "")

    def source(self, kernels: Sequence[calls.Kernel], build: str = "") -> str:
        return self.templates.render("cuda/example.cu.j2", kernels=kernels, build=build)
