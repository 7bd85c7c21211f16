"""The key `expects`: what it accepts, and the verdict, the sentence and the C++ condition of each kind of test."""

import pytest

from ptxgen.core.expectations import broken, elements
from ptxgen.core.expects_values import LowBits
from tests import specs

COPY = """
effect: memory
modifiers:
  vec: none v2 v4
operands:
  dst: shared b32* -- Where to.
  data: b32[vec] -- What.
  size: u32 -- How much.
  step: s32 -- How far.
  done: out pred -- Whether.
  rate: f32
  scale: f16
  total: u64
expects:
  - {test}
variants:
  - syntax: move{{.<vec>}} done, [dst], data, size, step, rate, scale, total
"""


def spec(test):
    return specs.spec("move", COPY.format(test=test))


def expectations(folder, test):
    """For each form, without the one that its address implies."""
    forms = specs.project(folder, move=spec(test)).instructions()[0].forms
    assert {form.expectations[0].sentence for form in forms} == {"dst must point into the block's own shared memory"}
    return [form.expectations[1:] for form in forms]


@pytest.mark.parametrize(
    ("test", "sentence", "condition", "good", "bad", "open_"),
    [
        ("0 <= size <= 2**4 - 1", "size must be from 0 to 15", "size <= 15",
         {"size": 15}, {"size": -1}, {}),
        ("-2 <= step <= 2", "step must be from -2 to 2", "(0ll - 2) <= step && step <= 2",
         {"step": 2**32 - 2}, {"step": 3}, {}),
        ("size in (32, 64)", "size must be 32 or 64", "size == 32 || size == 64",
         {"size": 64}, {"size": LowBits(16, 5)}, {"size": LowBits(0, 5)}),
        ("size % 16 == 0", "size must be a multiple of 16", "size % 16 == 0",
         {"size": LowBits(0, 4)}, {"size": LowBits(4, 3)}, {"size": LowBits(0, 3)}),
        ("dst % 128 == 0", "dst must be aligned to 128 bytes", "dst % 128 == 0",
         {"dst": 256}, {"dst": LowBits(64, 7)}, {"size": 1}),
        ("step % 4 == 3", "step % 4 must be 3", "((0ll + step) % 4 + 4) % 4 == 3",
         {"step": -1}, {"step": -3}, {}),
        ("size >> laneid & 1", "size must include the caller's lane", "(size >> laneid) & 1",
         {"size": 4, "laneid": 2}, {"size": 0}, {"size": 4}),
        ("size + step <= 32", "size + step must be at most 32", "((0ll + size) + (0ll + step)) <= 32",
         {"size": 33, "step": -1}, {"size": -1, "step": 1}, {"size": 40}),
        ("step < size", "step must be below size", "(0ll + step) < size",
         {"step": -1, "size": 5}, {"step": 5, "size": 5}, {"step": 1}),
        ("size >> 40 == 0 and size > 1", "size >> 40 == 0 and size > 1 must hold",
         "(((0ll + size) >> 40) == 0) && (size > 1)", {"size": 5}, {"size": 1}, {}),
        ("rate <= 0.1", "rate must be at most 0.10000000149011612", "rate <= 0.10000000149011612",
         {"rate": 0.1000000016}, {"rate": 0.11}, {}),
        ("size <= 8 or sm == 90", "size must be at most 8, or else sm must be 90", "(size <= 8) || (sm == 90)",
         {"size": 8}, {"size": 9, "sm": 80}, {"size": 9}),
        ("not in_local(dst)", "dst must not point into local memory", "!in_local(dst)",
         {"in_local(dst)": False}, {"in_local(dst)": True}, {"dst": 0}),
    ],
)  # fmt: skip
def test_one_test_gives_a_sentence_a_condition_and_a_verdict(tmp_path, test, sentence, condition, good, bad, open_):
    (found,) = expectations(tmp_path, test)[0]
    assert found.sentence == sentence
    assert found.condition({name: name for name in ("dst", "size", "step", "rate", "laneid", "sm")}) == condition
    assert [found.holds(known) for known in (good, bad, open_)] == [True, False, None]
    assert [broken([found], known) for known in (good, bad, open_)] == [[], [found], []]


def test_the_modifiers_settle_which_forms_have_a_test_and_its_numbers(tmp_path):
    found = expectations(tmp_path, "dst % (bits(data) * count(data) // 8) == 0 if vec")
    assert [[one.test for one in form] for form in found] == [[], ["dst % 8 == 0"], ["dst % 16 == 0"]]


def test_a_test_of_a_vector_is_one_for_each_element(tmp_path):
    _, two, four = expectations(tmp_path, "data[i] <= data[0] + size if vec")
    assert [one.test for one in two] == ["data[0] <= data[0] + size", "data[1] <= data[0] + size"]
    known = {"size": 1, **elements({"data": [4, 5, 3, 6]})}
    assert [one.complaint(known) for one in broken(four, known)] == [
        "data[3] must be at most data[0] + size, but data[3] is 6, data[0] is 4 and size is 1"
    ]


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ("sise % 16 == 0", "unknown operand 'sise'; did you mean 'size'?"),
        ("size %", "cannot read the test"),
        ("size.real > 0", "a test has only numbers, names, operators and comparisons"),
        ("exec(size)", "unknown function 'exec'"),
        ("size > 0 if vex", "unknown modifier 'vex'"),
        ("size > vec", "vec is a modifier; write number(vec)"),
        ("done == 1", "a test can read only inputs"),
        ("data > 0 if vec", "data is a vector; write data[0] for one element, or data[i] for each"),
        ("data[2] > 0 if vec", "a form has no data[2]"),
        ("size[i] > 0", "size is no vector"),
        ("data[size] > 0 if vec", "the index must be a number from 0, or i"),
        ("scale <= 1.0", "scale is of type f16"),
        ("sm >= 90", "'requires' for targets"),
        ("size >> step == 0", "the shift must be laneid, or a number or immediate from 0 to 63"),
        ("size << -1 == 0", "the shift must be"),
        ("step < total", "total is unsigned and has 64 bits"),
        ("total - 16 >= size", "total is unsigned and has 64 bits"),
        ("in_shared(size)", "in_shared(size) has no value here"),
        ("size % 0 == 0", "the divisor must be a positive number"),
        ("size < 9**9**9", "is no number of 64 bits"),
        ("size < 99999999999999999999", "is no number of 64 bits"),
        ("size >> 0.5 == 0", "the operator needs integers"),
        ("count(data) > 1", "depends on no operand"),
    ],
)
def test_a_mistake_is_reported_at_its_line(tmp_path, test, message):
    (error,) = specs.errors(tmp_path, move=spec(test))
    assert error.startswith("move.yaml:17:") and message in error


def test_a_variant_without_the_modifier_does_not_lose_the_test_in_silence(tmp_path):
    body = """
        effect: memory
        operands: {dst: global void*}
        expects: dst % (bits(type) // 8) == 0
        variants:
          - {syntax: "clear.<type> [dst]", modifiers: {type: b32}}
          - {syntax: "clear.b64 [dst]"}
    """
    (error,) = specs.errors(tmp_path, clear=specs.spec("clear", body))
    assert "bits(type) has no value here" in error
