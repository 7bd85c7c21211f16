"""Runs every form of an instruction that computes on registers alone, against a reference in NumPy."""

import zlib

import numpy as np

from ptxgen.cxx import calls
from tests.gpu import device, values

COUNT = 4096
INDEX = "blockIdx.x * blockDim.x + threadIdx.x"


def same(modifiers, got, expected):
    """Where the bits are equal. Any NaN equals any other."""
    if got.dtype.kind == "f":
        return (got == expected) & (np.signbit(got) == np.signbit(expected)) | np.isnan(got) & np.isnan(expected)
    return got == expected


def check(gpu, project, instruction, reference, *, where=None, inputs=None, agree=same, immediates=({},), **build):
    """`reference(modifiers, **operands)` gets the opcode's words, and each input and immediate by its name.

    It returns the one output, or a dict of them by name. Lane `i % 32` of a whole warp computes element `i`.

    where(modifiers): whether to run a form.
    inputs(modifiers, rng, operands): replacements, by name, for inputs that must keep to a range.
    agree(modifiers, got, expected): where the results are close enough.
    immediates: values by name; each form runs once for each entry that fits it.
    """
    (lowered,) = project.lowered([instruction])
    cases = []
    for form in lowered.instruction.forms:
        modifiers = Modifiers(form)
        if form.gate.allows(device.TARGET, device.PTX) and (where is None or where(modifiers)):
            ranges = {name: operand for name, operand in form.operands.items() if operand.role == "imm"}
            chosen = [
                {name: given.get(name, operand.sample) for name, operand in ranges.items()} for given in immediates
            ]
            for constants in [each for n, each in enumerate(chosen) if each not in chosen[:n]]:
                if all(any(value in span for span in ranges[name].allowed) for name, value in constants.items()):
                    cases.append((calls.kernel(lowered.site(form), f"form_{len(cases)}", INDEX, constants), constants))
    assert cases, f"{instruction} has no form for {device.TARGET}"
    module = gpu.compile(project.source([kernel for kernel, _ in cases]), **build)
    wrong = [_run(module, kernel, constants, reference, inputs, agree) for kernel, constants in cases]
    gpu.require()
    wrong = [each for each in wrong if each]
    assert not wrong, f"{len(wrong)} of {len(cases)} forms differ:\n" + "\n".join(wrong[:: max(1, len(wrong) // 25)])


def _run(module, kernel, constants, reference, inputs, agree):
    form = kernel.site.form
    modifiers, rng = Modifiers(form), np.random.default_rng(zlib.crc32(form.id.encode()))
    arrays = {}
    for operand in kernel.operands:
        drawn = values.sample(rng, operand.type, COUNT * (operand.count or 1))
        arrays[operand.name] = drawn.reshape(COUNT, operand.count) if operand.count else drawn
    read = [operand.name for operand in kernel.operands if operand.role != "out"]
    for name, given in (inputs(modifiers, rng, {name: arrays[name] for name in read}) if inputs else {}).items():
        if name in arrays:
            arrays[name][...] = given
    before = {name: arrays[name].copy() for name in read}
    with np.errstate(all="ignore"):
        expected = reference(modifiers, **{name: each.copy() for name, each in before.items()}, **constants)
        written = [operand.name for operand in kernel.operands if operand.role != "in"]
        if not isinstance(expected, dict):
            (only,) = written
            expected = {only: expected}
        expected = {name: _as(expected[name], arrays[name]) for name in written}
        if not module.gpu.rehearsing:
            module.launch(kernel.name, *arrays.values(), grid=COUNT // 128, block=128)
        good = {
            name: np.reshape(agree(modifiers, arrays[name], expected[name]), (COUNT, -1)).all(1) for name in written
        }
    for name in written:
        if len(bad := np.flatnonzero(~good[name])):
            shown = [
                " ".join(f"{key}={_show(each[at])}" for key, each in before.items())
                + f" -> {_show(arrays[name][at])}, expected {_show(expected[name][at])}"
                for at in bad[:3]
            ]
            return f"{form.id} {constants or ''}: {len(bad)} wrong in {name}: " + "; ".join(shown)
    return None


class Modifiers(list):
    """The opcode's words. `slot(name)` gives a modifier that stands among the operands."""

    def __init__(self, form):
        super().__init__(form.opcode.split("."))
        self.form, self.slot = form, form.__getitem__


def _as(result, like):
    """Python's integers wrap to the operand's width, as the register does."""
    result = np.asarray(result)
    if result.dtype == object and like.dtype.kind in "iu":
        result = (result % (1 << 8 * like.itemsize)).astype(f"u{like.itemsize}")
    return np.broadcast_to(result.astype(like.dtype), like.shape)


def _show(value):
    value = np.atleast_1d(value)
    return ",".join(hex(each) for each in value.view(f"u{value.itemsize}").tolist())


def each(function):
    """Turns a reference on Python's unbounded integers into one on arrays."""

    def reference(modifiers, **operands):
        columns = [np.broadcast_to(v, COUNT).tolist() if np.ndim(v) < 2 else v.tolist() for v in operands.values()]
        results = [function(modifiers, **dict(zip(operands, row, strict=True))) for row in zip(*columns, strict=True)]
        if isinstance(results[0], dict):
            return {name: np.array([row[name] for row in results], object) for name in results[0]}
        return np.array(results, object)

    return reference
