"""nbgrader also reads Jupyter's configuration folders, and we must use the same gradebook."""

from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from traitlets.config import Config
from traitlets.config.loader import JSONFileConfigLoader, PyFileConfigLoader

from ..model.errors import Refusal


def read_config(path: Path) -> Config:
    loader = JSONFileConfigLoader if path.suffix == ".json" else PyFileConfigLoader
    try:
        return loader(path.name, path=str(path.parent)).load_config()
    except Exception as error:
        raise Refusal(f"{path} is broken: {error!r}") from error


def as_nbgrader_sees(own: Config) -> Config:
    """The course's own file has the last word."""
    config = Config()
    for stem in ("jupyter_config", "nbgrader_config"):
        for folder in reversed(jupyter_config_path()):
            for path in (Path(folder, f"{stem}.py"), Path(folder, f"{stem}.json")):
                if path.is_file():
                    config.merge(read_config(path))
    config.merge(own)
    return config


def gradebook_url(root: Path, own: Config, config: Config) -> str:
    beside = root / "gradebook.db"
    url = str(config.CourseDirectory.get("db_url") or f"sqlite:///{beside}")
    is_beside = (root / url.removeprefix("sqlite:///")).resolve() == beside.resolve()
    if "db_url" not in own.CourseDirectory and not is_beside and beside.exists():
        raise Refusal(
            f"This course has two gradebooks: {beside}, and the db_url that a file in Jupyter's "
            "configuration folders sets (see jupyter --paths). Set c.CourseDirectory.db_url in "
            "the course's nbgrader_config.py to the one that holds your marks."
        )
    return f"sqlite:///{beside}" if is_beside else url
