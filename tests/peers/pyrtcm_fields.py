"""Which of pyrtcm's data fields each of rtkmon's fields must equal.

A line gives rtkmon's name, then the data fields that hold it in one message or
another. `*k` scales pyrtcm's value, and `!n` is its invalid marker, before scaling.
"""

import math
from typing import NamedTuple

TABLE = """
number DF002 DF055
station_id DF003
more_follow DF005 DF393 DF388 IDF005
satellite_count DF006 DF035 DF387 IDF010
divergence_free DF007 DF036 DF417
smoothing_interval DF008 DF037 DF418
reserved DF001_1 DF001_2 DF001_3 DF001_7 DF526

iods DF409
clock_steering DF411
external_clock DF412
whole_ms DF397!255
extended_info ExtSatInfo DF419
modulo_ms DF398
rough_rate_mps DF399!-8192
fine_range_ms DF400!-0.0009765625 DF405!-0.0009765625
fine_phase_ms DF401!-0.00390625 DF406!-0.00390625
fine_rate_mps DF404!-1.6384
lock_indicator DF402 DF407
half_cycle DF420
cn0_dbhz DF403!0 DF408!0

id DF009 DF038
l1_code DF010 DF039
l1_range_modulo_m DF011 DF041
l1_phase_minus_range_m DF012!-262.144 DF042!-262.144
l1_lock_indicator DF013 DF043
ambiguity DF014 DF044
l1_cn0_dbhz DF015!0 DF045!0
l2_code DF016 DF046
l2_range_minus_l1_range_m DF017!-163.84 DF047!-163.84
l2_phase_minus_l1_range_m DF018!-262.144 DF048!-262.144
l2_lock_indicator DF019 DF049
l2_cn0_dbhz DF020!0 DF050!0

itrf_year DF021
gps DF022
glonass DF023
galileo DF024
non_physical DF141
single_oscillator DF142
quarter_cycle DF364
ecef_x_m DF025
ecef_y_m DF026
ecef_z_m DF027
antenna_height_m DF028
physical_station_id DF226
antenna_setup_id DF031
mjd DF051
day_s DF052
announcement_count DF053
gps_minus_utc_s DF054!255
synchronous DF056
interval_s DF057
character_count DF138
aligned DF421
l1_ca_bias_m DF423!-655.36
l1_p_bias_m DF424!-655.36
l2_ca_bias_m DF425!-655.36
l2_p_bias_m DF426!-655.36

week DF076 DF289 DF452 DF489 DF517
ura_index DF077 DF453 DF490 DF521
sisa_index DF286 DF291
l2_codes DF078 DF451
iode DF071 DF434
iodc DF085 DF456
iodnav DF290
iodec DF525
aode DF492
aodc DF497
toc_s DF081 DF293 DF430 DF493 DF522
toe_s DF093 DF304 DF442 DF505 DF537
af0_s DF084 DF296 DF433 DF496 DF518
af1_s_per_s DF083 DF295 DF432 DF495 DF519
af2_s_per_s2 DF082 DF294 DF431 DF494 DF520
crs_m DF086 DF297 DF435 DF498 DF534
crc_m DF098 DF309 DF447 DF510 DF533
cuc_rad DF089 DF300 DF438 DF501 DF529
cus_rad DF091 DF302 DF440 DF503 DF530
cic_rad DF094 DF305 DF443 DF506 DF531
cis_rad DF096 DF307 DF445 DF508 DF532
eccentricity DF090 DF301 DF439 DF502 DF538
sqrt_a_sqrt_m DF092 DF303 DF441 DF504 DF539
delta_n_rad_per_s DF087*pi DF298*pi DF436*pi DF499*pi DF524*pi
m0_rad DF088*pi DF299*pi DF437*pi DF500*pi DF536*pi
omega0_rad DF095*pi DF306*pi DF444*pi DF507*pi DF540*pi
i0_rad DF097*pi DF308*pi DF446*pi DF509*pi DF543*pi
omega_rad DF099*pi DF310*pi DF448*pi DF511*pi DF541*pi
omega_dot_rad_per_s DF100*pi DF311*pi DF449*pi DF512*pi DF542*pi
idot_rad_per_s DF079*pi DF292*pi DF450*pi DF491*pi DF535*pi
tgd_s DF101 DF455 DF523
tgd1_s DF513*1e-9
tgd2_s DF514*1e-9
bgd_e5a_s DF312
bgd_e5b_s DF313
health DF102 DF454 DF515
l2p_data_off DF103
long_fit_interval DF137 DF457
e5a_health DF314
e5a_data_invalid DF315
e5b_health DF316
e5b_data_invalid DF317
e1b_health DF287
e1b_data_invalid DF288
l5_unhealthy DF527
s_unhealthy DF528
spare_after_idot DF544
spare_after_i0 DF545

almanac_healthy DF104
almanac_health_known DF105
p1 DF106
unhealthy DF108
p2 DF109
tb_s DF110*900
vx_mps DF111*1000
x_m DF112*1000
ax_mps2 DF113*1000
vy_mps DF114*1000
y_m DF115*1000
ay_mps2 DF116*1000
vz_mps DF117*1000
z_m DF118*1000
az_mps2 DF119*1000
p3 DF120
gamma_s_per_s DF121*2^-40
p DF122
ln_third_string DF123
tau_s DF124*2^-30
delta_tau_s DF125*2^-30
age_days DF126
p4 DF127
ft DF128
nt DF129
m DF130
has_additional_data DF131
na DF132
tau_c_s DF133*2^-31
n4 DF134
tau_gps_s DF135*2^-30
ln_fifth_string DF136

igs_version IDF001
igs_subtype IDF002
regional_datum DF375
igs_regional_datum IDF006
iod DF413 IDF007
provider_id DF414 IDF008
solution_id DF415 IDF009
dispersive_consistent IDF032
melbourne_wubbena_consistent IDF033
vtec_quality_tecu DF478 IDF041
"""


class Field(NamedTuple):
    name: str
    scale: float
    invalid: float | None


def _scale(text):
    if text.startswith("2^"):
        return 2.0 ** int(text[2:])
    return math.pi if text == "pi" else float(text or 1)


def _fields():
    for name, *sources in filter(None, map(str.split, TABLE.splitlines())):
        for source in sources:
            source, _, invalid = source.partition("!")
            source, _, scale = source.partition("*")
            yield (
                source,
                Field(name, _scale(scale), float(invalid) if invalid else None),
            )


FIELDS = dict(_fields())
