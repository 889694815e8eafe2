"""Holds rtkmon.observations, as CSV on standard input, against pyrtcm.

Each mountpoint is named after the recording that it played, in the folder given.
Every observation of MSM4 to MSM7 must be there with pyrtcm's values, and no other.
"""

import csv
import sys
from collections import Counter, defaultdict
from pathlib import Path

from pyrtcm import RTCMMessage, calc_crc24q

METRES_PER_MS = 299_792.458
DAY_MS = 86_400_000
# 1970 began on a Thursday, and a GPS week does on a Sunday.
WEEK_START_MS = 3 * DAY_MS
# By message number: the RINEX letter, the epoch's field, and the clock's lead on UTC.
SYSTEMS = {
    107: ("G", "DF004", 18_000),
    108: ("R", "DF034", 3 * 3_600_000),
    109: ("E", "DF248", 18_000),
    110: ("S", "DF004", 18_000),
    111: ("J", "DF428", 18_000),
    112: ("C", "DF427", 4_000),
    113: ("I", "DF546", 18_000),
}
# Far below the finest field's step, which is 0.0001 m/s.
TOLERANCE = 1e-6


def is_msm_4_to_7(number):
    return number // 10 in SYSTEMS and 4 <= number % 10 <= 7


def payloads(data):
    at = data.find(b"\xd3")
    while 0 <= at <= len(data) - 6:
        end = at + 6 + (int.from_bytes(data[at + 1 : at + 3], "big") & 0x3FF)
        is_frame = end <= len(data) and calc_crc24q(data[at:end]) == 0
        if is_frame:
            yield data[at + 3 : end - 3]
        at = data.find(b"\xd3", end if is_frame else at + 1)


def set_bits(mask, width):
    return [bit for bit in range(width) if mask >> (width - 1 - bit) & 1]


def lock_ms(level, indicator):
    if level < 6:
        return 2 ** (indicator + 4) if indicator else 0
    if indicator < 64:
        return indicator
    doublings = indicator // 32 - 1
    return (indicator - 32 * doublings) * 2**doublings if indicator <= 704 else None


def total(scale, *parts):
    return None if None in parts else sum(parts) * scale


def observations(number, message):
    """Each cell's (time, satellite), its signal's ID and code, and its values."""
    letter, epoch_field, _ = SYSTEMS[number // 10]
    level, fields = number % 10, vars(message)
    satellites, signals = set_bits(message.DF394, 64), set_bits(message.DF395, 32)
    time = fields[epoch_field]
    if letter == "C" and time >= 2**30 - 14_000:
        # One receiver subtracts BeiDou's 14 s without wrapping into the week before.
        time += 7 * DAY_MS - 2**30

    def get(names, index, invalid=None):
        found = (fields.get(f"{name}_{index + 1:02d}") for name in names.split())
        value = next((value for value in found if value is not None), None)
        is_invalid = None not in (value, invalid) and abs(value - invalid) < 1e-12
        return None if is_invalid else value

    grid = set_bits(fields.get("DF396", 0), len(satellites) * len(signals))
    for cell, place in enumerate(grid):
        row, column = divmod(place, len(signals))
        rough = get("DF397", row, 255), get("DF398", row)
        name = f"{letter}{satellites[row] + (20 if letter == 'S' else 1):02d}"
        values = (
            total(METRES_PER_MS, *rough, get("DF400 DF405", cell, -(2**-10))),
            total(METRES_PER_MS, *rough, get("DF401 DF406", cell, -(2**-8))),
            total(1, get("DF399", row, -8192), get("DF404", cell, -1.6384)),
            get("DF403 DF408", cell, 0),
            lock_ms(level, get("DF402 DF407", cell)),
            get("DF420", cell),
        )
        yield (time, name), signals[column], get("CELLSIG", cell), values


def expected_of(path):
    cells = []
    for payload in payloads(path.read_bytes()):
        number = int.from_bytes(payload[:2], "big") >> 4
        if is_msm_4_to_7(number):
            message = RTCMMessage(payload=payload)
            cells += [(number, *cell) for cell in observations(number, message)]
    finest = defaultdict(int)
    for number, key, signal, _, _ in cells:
        finest[key, signal] = max(finest[key, signal], number)
    expected = defaultdict(list)
    for number, key, signal, code, values in cells:
        if number == finest[key, signal]:
            expected[*key, number].append((code, values))
    return expected


def stored_rows():
    stored = defaultdict(lambda: defaultdict(list))
    for row in csv.DictReader(sys.stdin):
        number = int(row["message_type"])
        if is_msm_4_to_7(number):
            letter, _, lead_ms = SYSTEMS[number // 10]
            period = DAY_MS if letter == "R" else 7 * DAY_MS
            time = (int(row["utc_ms"]) + lead_ms - WEEK_START_MS) % period
            columns = "pseudorange_m", "phase_m", "rate_mps", "cn0_dbhz", "lock_ms"
            values = [float(row[column]) if row[column] else None for column in columns]
            cell = row["signal"], (*values, row["half_cycle"] == "t")
            stored[row["mountpoint"]][time, row["satellite"], number].append(cell)
    return stored


def agree(ours, theirs):
    (our_code, our_values), (their_code, their_values) = ours, theirs
    # pyrtcm has no code for the newer signals.
    has_code = their_code[0].isdigit()
    return (our_code == their_code or not has_code) and all(
        a == b or (None not in (a, b) and abs(a - b) < TOLERANCE)
        for a, b in zip(our_values, their_values, strict=True)
    )


def main():
    stored, counts = stored_rows(), Counter()
    for path in sorted(filter(Path.is_file, Path(sys.argv[1]).iterdir())):
        expected, rows = expected_of(path), stored.pop(path.name, {})
        assert rows.keys() == expected.keys(), (path, list(rows.keys() ^ expected)[:5])
        for key, cells in expected.items():
            for cell in cells:
                match = next((row for row in rows[key] if agree(row, cell)), None)
                assert match, (path, key, cell, rows[key])
                rows[key].remove(match)
            assert not rows[key], (path, key, rows[key])
            counts[path] += len(cells)
    assert counts and not stored
    print(f"{counts.total()} observations of {len(counts)} recordings agree")


main()
