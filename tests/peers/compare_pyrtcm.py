"""Compares rtkmon's decoding with pyrtcm's, field by field.

Reads a line for each frame: its payload in hexadecimal, a space, and rtkmon's JSON.
Every value that rtkmon lists must follow from pyrtcm's, and the reverse.
"""

import json
import math
import re
import sys
from collections import Counter, defaultdict

from pyrtcm import RTCMMessage
from pyrtcm.exceptions import RTCMTypeError
from pyrtcm.rtcmtypes_get_msm import RTCM_PAYLOADS_GET_MSM
from pyrtcm_fields import FIELDS

METRES_PER_MS = 299_792.458
MSM_LETTERS = dict(zip(range(107, 114), "GRESJCI", strict=True))
EPHEMERIS_LETTERS = {
    1019: "G",
    1020: "R",
    1041: "I",
    1042: "C",
    1044: "J",
    1045: "E",
    1046: "E",
}
EPHEMERIS_IDS = ("DF009", "DF038", "DF252", "DF429", "DF488", "DF516")
# Each epoch field's time scale, and its unit in milliseconds.
EPOCHS = {
    **dict.fromkeys(("DF004", "DF248", "DF428", "DF546"), ("GPS", 1)),
    **dict.fromkeys(("DF385", "DF458", "DF460", "DF462", "IDF003"), ("GPS", 1000)),
    "DF427": ("BeiDou", 1),
    "DF465": ("BeiDou", 1000),
    "DF034": ("GLONASS", 1),
    "DF386": ("GLONASS", 1000),
}
# Each text's count and characters.
TEXTS = {
    "antenna": ("DF029", "DF030"),
    "antenna_serial": ("DF032", "DF033"),
    "receiver": ("DF227", "DF228"),
    "receiver_firmware": ("DF229", "DF230"),
    "receiver_serial": ("DF231", "DF232"),
}
UPDATE_INTERVALS_S = (
    1,
    2,
    5,
    10,
    15,
    30,
    60,
    120,
    240,
    300,
    600,
    900,
    1800,
    3600,
    7200,
    10800,
)
CELL_FIELDS = {"CELLPRN", "CELLSIG", "DF420", *(f"DF{n}" for n in range(400, 409))}
ANYTHING = object()


def split(message):
    """The fields that occur once, and those of each entry of the satellite and cell lists."""
    once, rows, cells = {}, defaultdict(dict), defaultdict(dict)
    for key, value in vars(message).items():
        if match := re.fullmatch(r"([A-Za-z]+\d*)_(\d\d+)(_.*)?", key):
            (cells if match[1] in CELL_FIELDS else rows)[int(match[2])][match[1]] = (
                value
            )
        elif not key.startswith("_"):
            once[key] = value
    return once, list(rows.values()), list(cells.values())


def translate(theirs):
    """Fields under rtkmon's names. One that has none keeps its own, and so fails to match."""
    ours = {}
    for key, value in theirs.items():
        if key in ("DF040", "DF419"):
            ours["glonass_channel"] = value - 7 if value <= 13 else None
        if key in FIELDS:
            name, scale, invalid = FIELDS[key]
            is_invalid = invalid is not None and math.isclose(value, invalid)
            ours[name] = None if is_invalid else value * scale
        elif key in EPOCHS:
            scale, unit_ms = EPOCHS[key]
            period = "day_ms" if scale == "GLONASS" else "week_ms"
            ours["epoch"] = {"scale": scale, period: value * unit_ms}
        elif key in ("DF391", "IDF004"):
            ours["update_interval_s"] = UPDATE_INTERVALS_S[value]
        elif key in ("DF472", "IDF035"):
            ours["layer_count"] = value + 1
        elif key == "DF107":
            ours["tk_s"] = value // 128 * 3600 + value // 2 % 64 * 60 + value % 2 * 30
        elif key != "DF040":
            ours[key] = value
    return ours


def mask_ids(mask, width):
    return [place for place, bit in enumerate(f"{mask:0{width}b}", 1) if bit == "1"]


def total(*terms, scale=1):
    return None if None in terms else sum(terms) * scale


def lock_ms(cell):
    if "DF402" in cell:
        return cell["DF402"] and 2 ** (cell["DF402"] + 4)
    indicator = cell.get("DF407", 705)
    doublings = max(indicator // 32 - 1, 0)
    return (indicator - 32 * doublings) * 2**doublings if indicator <= 704 else None


def msm_cell(theirs, row, signal_id):
    code, _ = theirs.pop("CELLSIG"), theirs.pop("CELLPRN")
    cell, rough_ms = translate(theirs), total(row.get("whole_ms"), row["modulo_ms"])
    return cell | {
        "satellite": row["satellite"],
        "signal_id": signal_id,
        "signal": ANYTHING if code in ("N/A", "/") else code,
        "pseudorange_m": total(
            rough_ms, cell.get("fine_range_ms"), scale=METRES_PER_MS
        ),
        "phase_m": total(rough_ms, cell.get("fine_phase_ms"), scale=METRES_PER_MS),
        "rate_mps": total(row.get("rough_rate_mps"), cell.get("fine_rate_mps")),
        "lock_ms": lock_ms(theirs),
    }


def msm(fields, rows, cells):
    letter = MSM_LETTERS[fields["number"] // 10]
    for row, place in zip(rows, mask_ids(fields.pop("DF394"), 64), strict=True):
        del row["PRN"]
        row["satellite"] = f"{letter}{place + (19 if letter == 'S' else 0):02}"
    rows, signal_ids = list(map(translate, rows)), mask_ids(fields.pop("DF395"), 32)
    grid = [(row, signal_id) for row in rows for signal_id in signal_ids]
    places = mask_ids(fields.pop("DF396"), len(grid))
    cells = [
        msm_cell(cell, *grid[at - 1]) for cell, at in zip(cells, places, strict=True)
    ]
    epoch, day = fields["epoch"], fields.pop("DF416", 0)
    fields["epoch_field"] = day * 2**27 + epoch.get("day_ms", epoch.get("week_ms"))
    if letter == "R":
        epoch["day"] = None if day == 7 else day
    del fields["NSat"], fields["NCell"]
    return {
        "satellites": rows,
        "cells": cells,
        "signals": [ANYTHING] * fields.pop("NSig"),
    }


def expected(message):
    once, rows, cells = split(message)
    number = once["DF002"]
    if number in EPHEMERIS_LETTERS:
        satellite_id = next(once.pop(key) for key in EPHEMERIS_IDS if key in once)
        once["satellite"] = f"{EPHEMERIS_LETTERS[number]}{satellite_id:02}"
    fields = translate(once) | {"number": number}
    if number // 10 in MSM_LETTERS:
        fields.update(msm(fields, rows, cells))
    elif "provider_id" in fields:
        fields = {
            name: value
            for name, value in fields.items()
            if not name.startswith("NHarm")
        }
        fields["body"] = ANYTHING
    elif "satellite_count" in fields:
        # The observations made from these rows are checked against convbin.
        fields.update(satellites=list(map(translate, rows)), cells=ANYTHING)
    elif number == 1013:
        fields["announcements"] = list(map(translate, rows))
    elif number == 1029:
        del fields["DF139"]
        fields["text"] = fields.pop("DF140", "").encode("latin-1").decode()
    elif number == 1230:
        fields["mask"] = sum(
            fields.pop(f"DF422_{bit}") << (4 - bit) for bit in range(1, 5)
        )
    for name, (count, character) in TEXTS.items():
        if fields.pop(count, None) is not None:
            fields[name] = "".join(row.get(character, "") for row in rows).replace(
                "\0", ""
            )
    return fields


def differences(ours, theirs, path=""):
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for key in ours.keys() | theirs.keys():
            yield from differences(ours.get(key), theirs.get(key), f"{path}.{key}")
    elif (
        isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs)
    ):
        for pair in zip(ours, theirs, strict=True):
            yield from differences(*pair, path)
    elif isinstance(ours, float) and isinstance(theirs, int | float):
        if not math.isclose(
            ours, theirs, rel_tol=1e-14, abs_tol=1e-12 * path.endswith("rate_mps")
        ):
            yield path, ours, theirs
    elif ours != theirs and theirs is not ANYTHING:
        yield path, ours, theirs


def compare(payload, ours):
    """Returns what became of one frame, and prints what differs."""
    try:
        message = RTCMMessage(payload)
    except RTCMTypeError:
        return f"{ours['number']} refused by pyrtcm"
    # It gives the number as text where it has no layout.
    if isinstance(message.DF002, str):
        return f"{ours['number']} unknown to pyrtcm"
    found = list(differences(ours, expected(message)))
    for path, our_value, their_value in found[:3]:
        print(
            f"{ours['number']}{path}: {our_value} against {their_value}",
            file=sys.stderr,
        )
    return f"{ours['number']} differs" if found else "agrees"


def mend_msm2():
    """pyrtcm's MSM2 layout has a set where a dictionary is meant, and so decodes nothing."""
    for number, layout in RTCM_PAYLOADS_GET_MSM.items():
        if number.endswith("2"):
            layout["groupsig3_grp"] = (
                "NCell",
                {"DF420": "Half-cycle ambiguity indicator"},
            )


def main():
    mend_msm2()
    lines = (line.split(" ", 1) for line in sys.stdin)
    outcomes = Counter(
        compare(bytes.fromhex(payload), json.loads(ours)) for payload, ours in lines
    )
    print(json.dumps(outcomes))


if __name__ == "__main__":
    main()
