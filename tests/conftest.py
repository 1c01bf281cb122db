import os
import shutil

import pytest
from filelock import FileLock
from hypothesis import settings
from small_lab import small_course
from support import LAB, scratch_course

from statlabs.apps.simulate import Simulator
from statlabs.building.release import release_all
from statlabs.sandbox import ONE_THREAD, confine
from statlabs.store.course import Course

pytest_plugins = ["browsing"]
os.environ.update(ONE_THREAD)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    if reason := confine.why_unavailable():
        for item in items:
            if item.get_closest_marker("confined"):
                item.add_marker(pytest.mark.skip(reason=reason))


@pytest.fixture(scope="session")
def release_of(tmp_path_factory):
    """Gives a course with one lab released, built once for all test processes. Do not change it."""
    base = tmp_path_factory.getbasetemp()

    def release(lab):
        root = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / f"released-{lab}"
        with FileLock(f"{root}.lock"):
            if not root.exists():
                release_all(scratch_course(root, lab), [lab])
        return Course(root)

    return release


@pytest.fixture(scope="session")
def released(release_of):
    return release_of(LAB)


@pytest.fixture(scope="session")
def new_course(released, tmp_path_factory):
    def copy():
        return Course(shutil.copytree(released.root, tmp_path_factory.mktemp("a") / "課程 one"))

    return copy


@pytest.fixture
def course(new_course):
    return new_course()


@pytest.fixture(scope="session")
def small_once(tmp_path_factory):
    return small_course(tmp_path_factory.mktemp("small"))


@pytest.fixture
def small(small_once, tmp_path):
    return Course(shutil.copytree(small_once.root, tmp_path / "small"))


@pytest.fixture(scope="session")
def simulator(released):
    return Simulator(released, LAB)
