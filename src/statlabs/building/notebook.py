"""Our cells in nbformat's layout."""

from ..labcheck.stored import Json
from ..model.cells import Cell, Output, Role
from ..model.ways import Way

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def notebook_cell(cell: Cell) -> Json:
    """With the metadata that nbgrader expects."""
    role, cell_type = cell.role, "markdown" if cell.role.is_prose else "code"
    stored: Json = {"cell_type": cell_type, "id": cell.id, "metadata": {}, "source": cell.source}
    if cell_type == "code":
        stored |= {"execution_count": None, "outputs": []}
    if cell.attachments:
        stored["attachments"] = cell.attachments
    if role is Role.SETUP or role.is_answered or role.has_points:
        nbgrader: Json = {
            "cell_type": cell_type,
            "grade": role.has_points,
            "grade_id": cell.id,
            "locked": not role.is_answered,
            "schema_version": 3,
            "solution": role.is_answered,
            "task": False,
        }
        if role.has_points:
            nbgrader["points"] = cell.points
        stored["metadata"] = {
            "deletable": False,
            "editable": role.is_answered,
            "nbgrader": nbgrader,
        }
    if role in (Role.ANSWER, Role.EXAMPLE):
        stored["metadata"]["tags"] = ["raises-exception"]  # so that Run All goes on past an error
    return stored


def notebook_output(output: Output) -> Json:
    match output.kind:
        case Output.Kind.STDOUT | Output.Kind.STDERR:
            return {"output_type": "stream", "name": output.kind, "text": output.content}
        case Output.Kind.ERROR:
            error = {"ename": output.error, "evalue": "", "traceback": [output.content]}
            return {"output_type": "error", **error}
        case Output.Kind.RESULT:
            value = {"data": {"text/plain": output.content}, "metadata": {}}
            return {"output_type": "execute_result", "execution_count": None, **value}
    mime = "image/png" if output.kind is Output.Kind.PNG else "text/plain"
    return {"output_type": "display_data", "data": {mime: output.content}, "metadata": {}}


def notebook(cells: list[Json], assignment: str) -> Json:
    about = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    about["statlabs"] = {"assignment": assignment}
    return {"cells": cells, "metadata": about, "nbformat": 4, "nbformat_minor": 5}


def as_sent(files: dict[str, bytes], way: Way) -> dict[str, bytes]:
    """A handout's files, with only the instructions that fit the way they are sent."""
    from nbformat.v4 import reads, writes

    sent = dict(files)
    for name, content in files.items():
        if name.endswith(".ipynb") and b"<!-- Only: " in content:
            handout = reads(content.decode())
            for cell in handout.cells:
                if cell.cell_type == "markdown":
                    cell.source = way.prose(cell.source)
            sent[name] = f"{writes(handout)}\n".encode()
    return sent
