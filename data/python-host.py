"""Runs the scripts of CPython script executor steps. It reads requests and writes replies, each as a line of JSON."""
import contextlib
import io
import json
import os
import sys
import traceback

ROWS_IN_A_REPLY = 1000

# A script, and any program that it starts, must neither read the requests nor write among the replies.
requests = os.fdopen(os.dup(0), encoding="utf-8")
replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
# Modules are looked for in the working folder, and not beside this file.
sys.path[0] = ""

variables = {}


def reply(**message):
    replies.write(json.dumps(message) + "\n")
    replies.flush()


def set_frame(text, name, booleans, dates):
    import pandas

    text.seek(0)
    frame = pandas.read_csv(text, na_values="?", skip_blank_lines=False)
    for column in booleans:
        frame[column] = frame[column] == 1
    for column in dates:
        frame[column] = pandas.to_datetime(frame[column], unit="ms")
    variables[name] = frame


def column_of(series):
    """Gives a column's type, and its values as texts. A date is the milliseconds of its wall time."""
    import pandas

    if series.dtype.name == "category":
        series = series.astype(object).infer_objects()
    types = {"b": "Boolean", "i": "Integer", "u": "Integer", "f": "Number", "M": "Date"}
    kind = types.get(series.dtype.kind, "String")
    present = series.notna().tolist()
    if kind == "Date":
        series = (series.dt.tz_localize(None) - pandas.Timestamp(0)) // pandas.Timedelta(milliseconds=1)
    return kind, [str(value) if is_there else None for value, is_there in zip(series, present)]


def send_frame(frame, with_index):
    columns = [("index", frame.index.to_series())] if with_index else []
    columns += [(str(name), frame.iloc[:, i]) for i, name in enumerate(frame.columns)]
    converted = [column_of(series) for _, series in columns]
    for start in range(0, len(frame), ROWS_IN_A_REPLY):
        reply(rows=list(zip(*(values[start : start + ROWS_IN_A_REPLY] for _, values in converted))))
    return [{"name": name, "type": kind} for (name, _), (kind, _) in zip(columns, converted)]


def is_instance(value, module, name):
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def send_variables(names, with_index):
    values = [variables.get(name) for name in names]
    if len(values) == 1 and is_instance(values[0], "pandas", "DataFrame"):
        return {"columns": send_frame(values[0], with_index)}
    for name, value in zip(names, values):
        if is_instance(value, "matplotlib.figure", "Figure"):
            raise TypeError(name + " is a figure, which no field can hold. Save it to a file with savefig.")
    return {"texts": [None if value is None else str(value) for value in values]}


def run(frames, script, names, withIndex):
    output = io.StringIO()
    errors = io.StringIO()
    try:
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(errors):
            for frame in frames:
                set_frame(**frame)
            exec(compile(script, "<script>", "exec"), variables)
        result = send_variables(names, withIndex)
    except BaseException as error:
        own = [each for each in traceback.extract_tb(error.__traceback__) if each.filename == "<script>"]
        place = "Line {}: ".format(own[-1].lineno) if own else ""
        result = {"failure": place + "".join(traceback.format_exception_only(type(error), error)).strip()}
    reply(output=output.getvalue(), errors=errors.getvalue(), **result)


def serve():
    frames = []
    text = io.StringIO(newline="")
    for line in requests:
        request = json.loads(line)
        if "csv" in request:
            text.write(request["csv"])
        elif "frame" in request:
            frames.append({**request["frame"], "text": text})
            text = io.StringIO(newline="")
        else:
            run(frames, **request)
            frames = []


serve()
