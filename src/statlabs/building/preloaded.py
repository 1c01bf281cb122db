"""Imported once by the process from which builds are forked, as nearly every lab needs these."""

import gc
import os
from importlib import import_module

from ..sandbox import ONE_THREAD

LIBRARIES = "IPython ipywidgets matplotlib.pyplot pandas scipy.stats sklearn.model_selection"

os.environ.update(ONE_THREAD)
gc.disable()
for library in (*LIBRARIES.split(), f"{__package__}.references"):
    import_module(library)
gc.freeze()
gc.enable()
