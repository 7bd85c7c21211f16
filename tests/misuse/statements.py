"""Compiles one statement in a kernel, and tells what the compiler says about its line."""

import re
from dataclasses import dataclass

from tests import toolchains


@dataclass(frozen=True)
class Outcome:
    ptx: str
    log: str
    line: int

    @property
    def names_the_line(self):
        return bool(
            re.search(rf"source\.cu(:{self.line}:|\({self.line}\))|at line {self.line} of \S*source\.cu", self.log)
        )

    @property
    def code(self):
        """The kernel's PTX, without the constants that NVRTC declares before it."""
        return self.ptx[self.ptx.index(".entry") :]

    @property
    def messages(self):
        """What the compiler says, without the indented lines in which it quotes the source."""
        return "\n".join(text for text in self.log.splitlines() if not text.startswith(" "))

    def assert_refused(self, message):
        assert not self.ptx
        assert message in self.messages, self.log
        assert self.names_the_line, self.log

    def assert_warned(self, message):
        assert self.ptx, self.log
        assert message in self.messages, self.log
        assert self.names_the_line, self.log

    def assert_clean(self):
        assert self.ptx, self.log
        assert not self.log.strip(), self.log


def compile_file(source, marker, target, compiler="nvrtc"):
    """`marker` is part of the line that a message should name."""
    line = next(number for number, text in enumerate(source.splitlines(), 1) if marker in text)
    options = [f"-I{toolchains.INCLUDE}"]
    if compiler.startswith("clang"):
        options += ["-D__global__=__attribute__((global))", "-D__device__=__attribute__((device))"]
    else:
        options.append(f"-I{toolchains.tool('nvcc').parent.parent / 'include'}")
    done = toolchains.compiler(compiler).compile(source, target, options)
    return Outcome(done.ptx, done.log, line)


def compile_statement(headers, parameters, statement, target, compiler="nvrtc"):
    """A header without `.h` is one of ptxgen's."""
    includes = [f"#include <{name if name.endswith('.h') else f'ptxgen/{name}.cuh'}>" for name in headers.split()]
    kernel = [f"__global__ void kernel({parameters}) {{", f"  {statement} // here", "}"]
    return compile_file("\n".join([*includes, "using namespace ptxgen;", *kernel]), "// here", target, compiler)
