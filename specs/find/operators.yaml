# Instructions that a C++ operator does as well. `ptxgen migrate` writes the operator where the instruction only moves
# a value into or out of a register that its asm statement declares, as `setp` does in front of a guard.
format: 1

# A regular expression for the ids of forms, and the expression with the names of their operands.
operators:
  setp\.eq\.[bus]\d+: <a> == <b>
  setp\.ne\.[bus]\d+: <a> != <b>
  setp\.(lt|lo)\.[us]\d+: <a> < <b>
  setp\.(le|ls)\.[us]\d+: <a> <= <b>
  setp\.(gt|hi)\.[us]\d+: <a> > <b>
  setp\.(ge|hs)\.[us]\d+: <a> >= <b>
  selp\.b\d+: "<c> ? <a> : <b>"
  mov\.(b16|b32|b64|pred): <a>
