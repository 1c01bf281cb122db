"""Does once, before any fork, what each submission would otherwise do on first use."""

import gc
import sys

from .shell import Shell

# Libraries import, compile and look up much on first use. Each part runs if the lab has its module.
FIRST_USES = {
    "matplotlib": r"""
import io
import matplotlib.pyplot as plt
import pandas as pd
plt.style.use("default")
table = pd.read_csv(io.StringIO("x,y,g\n1,2,a\n2,1,b\n3,5,a\n4,3,b"))
table.astype({"g": "category"}).groupby("g", observed=True).mean()
axes = plt.figure(figsize=(2, 2), layout="constrained").gca()
table.plot(x="x", y="y", ax=axes, logx=True, xlabel=r"$\lambda$ a");
""",
    "statlabs": "import statlabs.labcheck.diagnosis",
    "sklearn": """
from sklearn.preprocessing import StandardScaler
StandardScaler().fit_transform(table[["x", "y"]]);
""",
    "statsmodels.api": """
import statsmodels.formula.api as smf
smf.ols("y ~ x + g", table).fit().predict(table);
""",
}


def warm_shell(imports: str) -> Shell:
    gc.disable()  # imports leave little garbage, and each sweep is a long one
    shell = Shell.create()
    shell.run(imports)
    if shell.error:
        sys.exit(f"The lab's imports fail here: {shell.error!r}")
    for module, code in FIRST_USES.items():
        if module in sys.modules:
            shell.run(code)
    shell.reset()
    shell.user_ns.update(_="", __="", ___="")  # as in a new kernel
    gc.freeze()  # or each child's collector would copy every shared page
    gc.enable()
    return shell
