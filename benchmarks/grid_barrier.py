"""Times the portable grid barrier beside cooperative_groups' grid sync, at 132 to 1,056 blocks.

Run `python benchmarks/grid_barrier.py`. It needs nvcc and a GPU, and exits with 1 if ptxgen is slower at any size.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from ptxgen.toolchain import locate

HERE = Path(__file__).resolve().parent


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", default="sm_90")
    target = parser.parse_args().target
    if not (nvcc := locate.program("nvcc")):
        sys.exit(f"nvcc is needed; {locate.HOW_TO_GET}")
    folders = [f"-I{HERE.parent / 'generated/include'}", f"-L{nvcc.resolve().parent.parent / 'lib'}"]
    options = ["-std=c++17", "-gencode", f"arch={target.replace('sm', 'compute')},code={target}", *folders]
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "grid_barrier")
        subprocess.run([nvcc, *options, HERE / "grid_barrier.cu", "-o", program], check=True)
        return subprocess.run([program], check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
