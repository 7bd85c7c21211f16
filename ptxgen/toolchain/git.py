"""Asks git about a repository, and changes nothing in it."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ptxgen.errors import InputError
from ptxgen.toolchain.process import TIMEOUT

# git sets these for a hook. They are relative to the folder that the hook starts in, and keep git from finding the top.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX")


@dataclass(frozen=True)
class Repository:
    top: Path
    environment: Mapping[str, str]

    @classmethod
    def around(cls, folder: Path) -> Repository:
        """The repository that holds the folder. Failing that, the one that `GIT_DIR` names, which may be bare."""
        plain = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
        try:
            top = cls(folder, plain).run("rev-parse", "--show-toplevel")
        except InputError:
            if "GIT_DIR" not in os.environ:
                raise
            named = plain | {"GIT_DIR": str(Path(os.environ["GIT_DIR"]).resolve())}
            return cls(Path(os.environ.get("GIT_WORK_TREE", ".")).resolve(), named)
        return cls(Path(os.fsdecode(top.rstrip(b"\r\n"))).resolve(), plain)

    def run(self, *arguments: str, feed: bytes = b"") -> bytes:
        """A repository's settings may name a program that watches its files, which is never started."""
        try:
            done = subprocess.run(
                ["git", "-c", "core.fsmonitor=", *arguments],
                cwd=self.top,
                env=self.environment,
                input=feed,
                capture_output=True,
                timeout=TIMEOUT,
                check=False,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise InputError.of(f"cannot run git: {error}") from None
        if done.returncode:
            complaint = done.stderr.decode(errors="replace").strip().partition("\n")[0]
            raise InputError.of(f"git: {complaint or 'no result'}")
        return done.stdout

    def commit(self, revision: str) -> str:
        try:
            return self.run("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").decode().strip()
        except InputError as error:
            cause = error.problems[0].message
            hint = self._shallow_hint() if "single revision" in cause else f" ({cause})"
            raise InputError.of(f"{revision!r} is neither a folder nor a git revision{hint}") from None

    def merge_base(self, one: str, other: str) -> str:
        commits = self.commit(one), self.commit(other)
        try:
            return self.run("merge-base", *commits).decode().strip()
        except InputError:
            raise InputError.of(f"{one} and {other} have no commit in common{self._shallow_hint()}") from None

    def _shallow_hint(self) -> str:
        if self.run("rev-parse", "--is-shallow-repository").strip() != b"true":
            return ""
        return (
            "; this clone is shallow and may lack the base. Fetch it, as with `git fetch --unshallow`,"
            " or in GitHub Actions check out with `fetch-depth: 0`"
        )


def tracked_files(folder: Path, names: Sequence[str] = ()) -> list[Path]:
    """The files that git tracks in the folder or below it: all, or those with one of these names."""
    patterns = (f":(glob)**/{name}" for name in names)
    listed = Repository.around(folder).run("-C", str(folder.resolve()), "ls-files", "-z", "--", *patterns)
    return [folder / os.fsdecode(path) for path in listed.split(b"\0")[:-1]]
