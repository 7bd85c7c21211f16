"""Where the specs, templates and ready headers that ship with ptxgen are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries these folders inside the package; a checkout has them beside it.
ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent
SPECS = ROOT / "specs"
TEMPLATES = ROOT / "templates"
INCLUDE = ROOT / "generated" / "include"
