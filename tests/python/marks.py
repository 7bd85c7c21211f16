"""The statements that give a probe its inputs and take its outputs, as text and constraints. See `readback`."""

CARRIERS = {
    **{name: name for name in ("pred", "f32", "f64", "u16", "u32", "u64")},
    **dict.fromkeys(("u8", "s8", "s16", "f16", "bf16"), "u16"),
    **{"s32": "u32", "s64": "u64"},
}
LETTERS = {"pred": "b", "u16": "h", "u32": "r", "u64": "l", "f32": "f", "f64": "d"}


def source(type_name, name, element):
    """Its output is the value, and its input an address in global memory."""
    carrier = CARRIERS[type_name]
    if carrier == "pred":
        load = "{ .reg .b32 word; ld.volatile.global.b32 word, [$1]; setp.ne.b32 $0, word, 0; }\nmov.pred $0, $0;"
    else:
        load = f"ld.volatile.global.{carrier} $0, [$1];"
    return f"{load} // source {name} {element}", f"={LETTERS[carrier]},l"


def sink(type_name, name, element, first=0):
    """Its inputs, which are numbered from `first`, are an address in global memory and the value."""
    carrier, address, value = CARRIERS[type_name], f"${first}", f"${first + 1}"
    if carrier == "pred":
        store = f"@{value} st.volatile.global.b32 [{address}], 1;\nmov.pred {value}, {value};"
    else:
        store = f"st.volatile.global.{carrier} [{address}], {value};"
    return f"{store} // sink {name} {element}", f"l,{LETTERS[carrier]}"
