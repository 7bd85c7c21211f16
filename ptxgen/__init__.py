"""C++ wrappers and docs for the PTX instruction set, generated from YAML specs."""

from ptxgen import bundled
from ptxgen.emit.tree import Changes
from ptxgen.errors import InputError
from ptxgen.project import FormInfo, Project
from ptxgen.settings import Settings

__version__ = "0.1.0"
__all__ = ["Changes", "FormInfo", "InputError", "Project", "Settings", "get_include"]


def get_include() -> str:
    """The folder to pass with `-I` for the ready headers of the bundled specs."""
    return str(bundled.INCLUDE)
