"""Creates .venv with the tested versions in constraints.txt. Needs only Python."""

import hashlib
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def run(*arguments: str) -> None:
    if subprocess.run([PYTHON, "-m", *arguments], cwd=ROOT).returncode:
        sys.exit("The installation failed; the cause is above.")


def main() -> None:
    if not (3, 11) <= sys.version_info[:2] <= (3, 14):  # pyGAM sets the upper end
        sys.exit("statlabs needs Python 3.11 to 3.14. Try: make demo PYTHON=python3.12")
    pins = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp, wanted = VENV / "installed", hashlib.sha256(pins + bytes(ROOT)).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print("Installing into .venv (about 1 GB, once)", flush=True)
    venv.create(VENV, with_pip=True, symlinks=sys.platform != "win32")
    # Unlike pip, uv can leave out PyTorch, which ISLP asks for and these labs never import.
    run("pip", "install", "--quiet", "--disable-pip-version-check", "-c", "constraints.txt", "uv")
    options = ["--quiet", "--compile-bytecode", "--python", str(PYTHON), "-c", "constraints.txt"]
    run("uv", "pip", "install", *options, "-e", ".[site,test]")
    stamp.write_text(wanted)


if __name__ == "__main__":
    main()
