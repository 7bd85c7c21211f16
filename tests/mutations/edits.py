"""One-step edits of a spec's data. Each changes the spec in place, or raises `Inapplicable`."""

import re

SCALARS = ["u16", "s16", "b16", "f16", "u32", "s32", "i32", "b32", "f32", "u64", "s64", "b64", "f64", "pred"]
TARGETS = ["sm_50", "sm_70", "sm_75", "sm_80", "sm_89", "sm_90", "sm_90a", "sm_100", "sm_100f", "sm_120f"]
VERSIONS = ["6.0", "7.0", "7.8", "8.0", "8.6", "9.0"]
EFFECTS = ["pure", "collective", "stateful", "memory"]


class Inapplicable(Exception):
    """The spec lacks what the edit needs."""


def _pick(random, options):
    if not (options := list(options)):
        raise Inapplicable
    return random.choice(options)


def _two(random, options):
    if len(options := list(options)) < 2:
        raise Inapplicable
    return random.sample(options, 2)


def _sections(spec):
    return [spec, *spec["variants"]]


def _entries(spec, key):
    """Each (mapping, name) under the key, at the top or in a variant."""
    return [
        (section[key], name)
        for section in _sections(spec)
        if isinstance(section.get(key), dict)
        for name in section[key]
    ]


def _texts(spec, key):
    """Each (container, index) that holds text under the key, be that a text, a list or a mapping."""
    places = []
    for section in (section for section in _sections(spec) if key in section):
        value = section[key]
        if isinstance(value, str):
            places.append((section, key))
        else:
            indexes = range(len(value)) if isinstance(value, list) else value
            places += [(value, index) for index in indexes if isinstance(value[index], str)]
    return places


def _word(name):
    return rf"(?<![\w.%:]){re.escape(name)}(?![\w:])"


def _exchange(text, one, other):
    """Exchanges what two matches cover."""
    one, other = sorted((one, other), key=lambda found: found.start())
    return text[: one.start()] + other[0] + text[one.end() : other.start()] + one[0] + text[other.end() :]


def _substitute(random, container, index, pattern, options):
    """Replaces one match, before any description, by another of the options."""
    text = container[index]
    found = _pick(random, re.finditer(pattern, text.partition(" -- ")[0]))
    replacement = _pick(random, (option for option in options if option != found[0]))
    container[index] = text[: found.start()] + replacement + text[found.end() :]


def _declare(operands, name, rewrite):
    declaration, dashes, description = operands[name].partition(" -- ")
    operands[name] = rewrite(declaration) + dashes + description


def swap(spec, random):
    """Two operands in a syntax, or two arguments of a call."""
    names = {name for _, name in _entries(spec, "operands") + _entries(spec, "modifiers")}
    container, index = _pick(random, _texts(spec, "syntax") + _texts(spec, "call"))
    words = re.finditer(r"(?<![\w.%:<])\w+(?![\w:>(=])", container[index].partition(" if ")[0])
    container[index] = _exchange(container[index], *_two(random, (word for word in words if word[0] in names)))


def retype(spec, random):
    """An operand's type, role, constness, space or range; or one more type for the instruction."""
    operands, name = _pick(random, _entries(spec, "operands"))
    way = random.choice(["type", "type", "pointee", "const", "role", "space", "range", "another type"])
    if way == "type":
        _substitute(random, operands, name, r"\b[usbfi](16|32|64)\b|<\w*type>|\bpred\b", SCALARS)
    elif way == "pointee":
        _substitute(random, operands, name, r"[\w<>]+(?=\*)", ["void", "void", "b32", "u32", "b64"])
    elif way == "const" and " const " in operands[name].partition(" -- ")[0]:
        _declare(operands, name, lambda text: text.replace(" const ", " "))
    elif way == "const":
        _substitute(random, operands, name, r" (?=[\w<>]+\*)", [" const "])
    elif way == "role":
        _substitute(random, operands, name, r"^(in)?out\b", ["out", "inout"])
    elif way == "space":
        spaces = ["global", "generic", "shared", "shared::cluster"]
        _substitute(random, operands, name, r"^(global|generic|shared(::\w+)?)(?= )", spaces)
    elif way == "range":
        _substitute(random, operands, name, r"(?<=\.\.)\d+", ["1", "3", "7", "63", "255", "1023"])
    else:
        modifiers, slot = _pick(random, (place for place in _texts(spec, "modifiers") if place[1] == "type"))
        _substitute(random, modifiers, slot, "$", [f" {name}" for name in SCALARS])


def reorder(spec, random):
    """Two variants, calls, declarations, values of a modifier, statements of a snippet or words of an opcode."""
    way = random.choice(["variants", "call", "operands", "values", "statements", "opcode"])
    if way in ("variants", "call", "operands"):
        section = _pick(random, (section for section in _sections(spec) if isinstance(section.get(way), list | dict)))
        items = list(section[way].items() if isinstance(section[way], dict) else section[way])
        one, other = _two(random, range(len(items)))
        items[one], items[other] = items[other], items[one]
        section[way] = type(section[way])(items)
        return
    container, index = _pick(random, _texts(spec, "modifiers" if way == "values" else "syntax"))
    pattern = {"values": r"\S+", "statements": r"[^\n;]+;", "opcode": r"(?<!\{)\.<[\w:]+>(?![\w}])"}[way]
    container[index] = _exchange(container[index], *_two(random, re.finditer(pattern, container[index])))


def gate(spec, random):
    """A target or a version in a requirement, or a requirement of one variant's own."""
    if random.random() < 0.25:
        variant = _pick(random, (variant for variant in spec["variants"] if "requires" not in variant))
        variant["requires"] = random.choice([*TARGETS, "ptx 8.0", "until ptx 9.5", "until sm_100"])
    elif random.random() < 0.5:
        _substitute(random, *_pick(random, _texts(spec, "requires")), r"sm_\w+", TARGETS)
    else:
        _substitute(random, *_pick(random, _texts(spec, "requires")), r"(?<=ptx )[\d.]+", VERSIONS)


def default(spec, random):
    """Adds, changes or drops an operand's default."""
    entries = _entries(spec, "operands")
    having = [(operands, name) for operands, name in entries if " = " in operands[name].partition(" -- ")[0]]
    if having and random.random() < 0.7:
        _substitute(random, *random.choice(having), r" = \S+", ["", " = 0", " = 1"])
        return
    operands, name = _pick(random, (entry for entry in entries if re.match(r"imm |[usi]\d+\b", entry[0][entry[1]])))
    lowest = re.match(r"imm (\d+)", operands[name])
    _declare(operands, name, lambda text: re.sub(r"( if .*)?$", rf" = {lowest[1] if lowest else 0}\1", text, count=1))


def effect(spec, random):
    _substitute(random, *_pick(random, _texts(spec, "effect")), "|".join(EFFECTS), EFFECTS)


def rename(spec, random):
    """An operand, a function, a variant's label or a word of the summary."""
    way = random.choice(["operand", "operand", "function", "label", "summary"])
    if way == "operand":
        name = _pick(random, _entries(spec, "operands"))[1]
        for section in (section for section in _sections(spec) if "operands" in section):
            section["operands"] = {
                f"{key}_x" if key == name else key: text for key, text in section["operands"].items()
            }
        for container, index in _texts(spec, "syntax") + _texts(spec, "call"):
            container[index] = re.sub(_word(name), f"{name}_x", container[index])
    elif way == "function" and _texts(spec, "call"):
        _substitute(random, *random.choice(_texts(spec, "call")), r"\(", ["_x("])
    elif way == "function":
        spec["call"] = random.choice(["renamed(...)", ["default", "renamed(...)"]])
    elif way == "label":
        random.choice(spec["variants"])["label"] = "relabelled"
    else:
        spec["summary"] = "Now " + spec["summary"]


def delete(spec, random):
    """A variant, call, pitfall, rule, requirement, modifier's value, optional piece or statement."""
    way = random.choice(
        ["variants", "call", "pitfalls", "rules", "requires", "value", "value", "optional", "statement"]
    )
    if way == "value":
        _substitute(random, *_pick(random, _texts(spec, "modifiers")), r" \S+", [""])
    elif way in ("optional", "statement"):
        pattern = r"\{[.,|][^{}]*\}" if way == "optional" else r"\n[^\n;]+;"
        _substitute(random, *_pick(random, _texts(spec, "syntax")), pattern, [""])
    else:
        section = _pick(random, (section for section in _sections(spec) if way in section))
        if isinstance(section[way], str):
            del section[way]
        else:
            del section[way][
                _pick(random, section[way] if isinstance(section[way], dict) else range(len(section[way])))
            ]


EDITS = [swap, retype, reorder, gate, default, effect, rename, delete]
