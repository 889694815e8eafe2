//! A line for each message, for people.

use std::io::{self, Write};

use rtkmon_core::rtcm::{Equipment, Message, Ssr, SystemParameters, message_name};
use rtkmon_core::time::Epoch;

use super::plain::plain;
use super::{Entry, columns};
use crate::clock;

const TIME_WIDTH: usize = 24;
const NAME_WIDTH: usize = 17;
const OBSERVATION_WIDTHS: [usize; 8] = [7, 6, 14, 14, 11, 9, 9, 11];
const OBSERVATION_HEADER: &str =
    "    sat signal  pseudorange_m        phase_m    rate_mps  cn0_dbhz   lock_ms  half_cycle\n";

pub(super) fn write_entry(out: &mut Vec<u8>, entry: Entry) -> io::Result<()> {
    let start = out.len();
    match (entry.epoch, entry.message.as_ref().ok().and_then(Message::epoch)) {
        (Some(utc), _) => write!(out, "{:.3}", clock::calendar(utc))?,
        (None, Some(sent)) => write_undated(out, sent)?,
        (None, None) => {}
    }
    pad(out, start + TIME_WIDTH);
    write!(out, " {:>4} B", entry.frame.as_bytes().len())?;
    let Some(number) = entry.frame.number() else { return writeln!(out, "       filler") };
    write!(out, "  {number:>4} ")?;
    let start = out.len();
    match message_name(number) {
        Some(name) => write!(out, "{name}"),
        None => write!(out, "unknown type"),
    }?;
    pad(out, start + NAME_WIDTH);
    match entry.message {
        Ok(message) => write_details(out, message),
        Err(error) => write!(out, "  malformed: {error}"),
    }?;
    if let Some((received, epoch)) = entry.received.zip(entry.epoch) {
        let latency_s = received.seconds_since(epoch);
        write!(out, "  latency {latency_s:.3} s")?;
    }
    end_line(out);
    Ok(())
}

pub(super) fn write_observations(out: &mut Vec<u8>, message: &Message) {
    let mut header = Some(OBSERVATION_HEADER);
    message.for_each_observation(|observation| {
        out.extend(header.take().unwrap_or_default().as_bytes());
        let mut widths = OBSERVATION_WIDTHS.into_iter();
        columns::append(out, |line| {
            line.observation(&observation, |line, start| {
                line.align(start, widths.next().unwrap_or_default());
                line.byte(b' ');
            });
        });
        end_line(out);
    });
}

fn end_line(out: &mut Vec<u8>) {
    out.truncate(out.trim_ascii_end().len());
    out.push(b'\n');
}

fn pad(out: &mut Vec<u8>, len: usize) {
    out.resize(out.len().max(len), b' ');
}

fn write_undated(out: &mut Vec<u8>, sent: Epoch) -> io::Result<()> {
    let period = if matches!(sent, Epoch::Glonass { .. }) { "day" } else { "week" };
    write!(out, "{:>6}.{:03} s of {period}", sent.millis() / 1000, sent.millis() % 1000)
}

fn write_details(out: &mut Vec<u8>, message: &Message) -> io::Result<()> {
    if let Some(id) = message.station_id() {
        write!(out, "  station {id}")?;
    }
    if let Some(count) = message.satellite_count() {
        write!(out, "  {count:>2} satellite{}", if count == 1 { " " } else { "s" })?;
    }
    macro_rules! orbit {
        ($of:ident) => {
            write!(out, "  {}  week {}  toe {} s", $of.satellite(), $of.week, $of.toe_s())
        };
    }
    match message {
        Message::Msm(msm) => {
            out.push(b' ');
            msm.signals().try_for_each(|signal| write!(out, " {signal}"))
        }
        Message::StationPosition(position) => {
            write_ecef(out, position.ecef_m())?;
            if let Some(height_m) = position.antenna_height_m() {
                write!(out, "  antenna height {height_m:.4} m")?;
            }
            write!(out, "{}", if position.non_physical { "  computed" } else { "" })
        }
        Message::PhysicalStation(real) => {
            write!(out, "  from station {}", real.physical_station_id)?;
            write_ecef(out, [real.ecef_x_m(), real.ecef_y_m(), real.ecef_z_m()])
        }
        Message::Equipment(equipment) => write_equipment(out, equipment),
        Message::SystemParameters(parameters) => write_parameters(out, message, parameters),
        Message::Notice(notice) => write!(out, "  \"{}\"", plain(&notice.text)),
        Message::GlonassBiases(of) => {
            write!(out, "  {}", if of.aligned { "aligned" } else { "not aligned" })?;
            let biases = [of.l1_ca_bias_m(), of.l1_p_bias_m(), of.l2_ca_bias_m(), of.l2_p_bias_m()];
            let named = ["1C", "1P", "2C", "2P"].into_iter().zip(biases);
            (named.filter_map(|(code, bias)| Some((code, bias?))))
                .try_for_each(|(code, bias_m)| write!(out, "  {code} {bias_m:.2} m"))
        }
        Message::GpsEphemeris(of) => orbit!(of),
        Message::GalileoEphemeris(of) => orbit!(of),
        Message::BeidouEphemeris(of) => orbit!(of),
        Message::QzssEphemeris(of) => orbit!(of),
        Message::NavicEphemeris(of) => orbit!(of),
        Message::GlonassEphemeris(of) => {
            write!(out, "  {}  tb {} s", of.satellite(), of.tb_s())?;
            of.glonass_channel().map_or(Ok(()), |channel| write!(out, "  channel {channel}"))
        }
        Message::Ssr(ssr) => write_ssr(out, ssr),
        _ => Ok(()),
    }
}

fn write_ecef(out: &mut Vec<u8>, [x, y, z]: [f64; 3]) -> io::Result<()> {
    write!(out, "  ECEF {x:.4} {y:.4} {z:.4} m")
}

fn write_equipment(out: &mut Vec<u8>, of: &Equipment) -> io::Result<()> {
    for (label, text) in [
        ("antenna", Some(&of.antenna)),
        ("serial", of.antenna_serial.as_ref()),
        ("receiver", of.receiver.as_ref()),
        ("firmware", of.receiver_firmware.as_ref()),
        ("serial", of.receiver_serial.as_ref()),
    ] {
        if let Some(text) = text.map(plain).filter(|text| !text.trim().is_empty()) {
            write!(out, "  {label} \"{}\"", text.trim())?;
        }
    }
    Ok(())
}

fn write_parameters(out: &mut Vec<u8>, message: &Message, of: &SystemParameters) -> io::Result<()> {
    // This message tells UTC itself, so the leap seconds play no part.
    if let Some(utc) = message.date(&Default::default()) {
        write!(out, "  clock {}", clock::calendar(utc))?;
    }
    if let Some(seconds) = of.gps_minus_utc_s() {
        write!(out, "  GPS-UTC {seconds} s")?;
    }
    (of.announcements.iter())
        .try_for_each(|each| write!(out, "  {}({})", each.number, each.interval_s()))
}

fn write_ssr(out: &mut Vec<u8>, of: &Ssr) -> io::Result<()> {
    if let Some(subtype) = of.igs_subtype {
        write!(out, "  subtype {subtype}")?;
    }
    write!(out, "  provider {}  IOD {}  every {} s", of.provider_id, of.iod, of.update_interval_s())
}
