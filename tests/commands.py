"""Runs ptxgen and git as a user would."""

import os
import subprocess

from click.testing import CliRunner

from ptxgen.cli import main


def ptxgen(*arguments, stdin=None):
    """In this process and its current folder. An exception that the command lets through fails the test."""
    return CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)


def run(*command, cwd=None, env=None, status=0, with_stderr=False):
    """The output of a program that has to end with this status."""
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=env, capture_output=True, text=True, timeout=900)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr if status or with_stderr else done.stdout


def git(folder, *arguments):
    alone = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    alone |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull}
    return run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments, cwd=folder, env=alone)


def commit_all(folder):
    if not (folder / ".git").exists():
        git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "-m", "Change")


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))
