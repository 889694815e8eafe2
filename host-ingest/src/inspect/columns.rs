//! An observation's values as characters. A file has millions, so `fmt` is too slow for them.
//!
//! Everything is inlined, so that the length of the line stays in a register.

use rtkmon_core::rtcm::Observation;

/// Four decimals keep 0.14 mm of phase, 0.1 mm/s of rate and 1/16 dB-Hz apart.
const STEPS: u64 = 10_000;
const ASCII_ZEROS: u64 = u64::from_le_bytes(*b"00000000");
/// With the longest value of every field, an epoch, and the eight bytes of the last store.
const LINE_LEN: usize = 160;

/// A line under construction, at the end of the output.
pub(super) struct Line<'a> {
    space: &'a mut [u8; LINE_LEN],
    len: usize,
}

/// Appends what `fill` puts in a line.
#[inline(always)]
pub(super) fn append(out: &mut Vec<u8>, fill: impl FnOnce(&mut Line)) {
    let start = out.len();
    out.extend_from_slice(&[b' '; LINE_LEN]);
    let mut line = Line { space: out.last_chunk_mut().expect("just added"), len: 0 };
    fill(&mut line);
    let end = start + line.len;
    out.truncate(end);
}

impl Line<'_> {
    /// The first `len` of `bytes`. Copying all of them takes one store and no call.
    #[inline(always)]
    pub(super) fn prefix<const N: usize>(&mut self, bytes: &[u8; N], len: usize) {
        self.space[self.len..self.len + N].copy_from_slice(bytes);
        self.len += len;
    }

    #[inline(always)]
    pub(super) fn byte(&mut self, byte: u8) {
        self.prefix(&[byte], 1);
    }

    /// The columns from `satellite` to `half_cycle`. `end_column` is told where each began.
    #[inline(always)]
    pub(super) fn observation(
        &mut self,
        of: &Observation,
        mut end_column: impl FnMut(&mut Self, usize),
    ) {
        macro_rules! column {
            ($value:expr, $write:ident) => {
                let start = self.len;
                if let Some(value) = $value {
                    self.$write(value);
                }
                end_column(self, start);
            };
        }
        column!(Some(of), satellite);
        column!(Some(of), signal);
        column!(of.pseudorange_m(), decimal);
        column!(of.phase_m(), decimal);
        column!(of.rate_mps(), decimal);
        column!(of.cn0_dbhz(), decimal);
        column!(of.lock_ms(), whole);
        column!(of.half_cycle, flag);
    }

    /// Pads what was written since `start` on its left.
    #[inline(always)]
    pub(super) fn align(&mut self, start: usize, width: usize) {
        let padding = width.saturating_sub(self.len - start);
        self.space.copy_within(start..self.len, start + padding);
        self.space[start..start + padding].fill(b' ');
        self.len += padding;
    }

    /// Replaces the last byte with the end of the line.
    #[inline(always)]
    pub(super) fn finish(&mut self) {
        self.space[self.len - 1] = b'\n';
    }

    #[inline(always)]
    fn satellite(&mut self, of: &Observation) {
        let [.., tens, ones] = four_digits(of.satellite.rinex_number().into());
        self.prefix(&[of.satellite.system.letter() as u8, tens, ones], 3);
    }

    #[inline(always)]
    fn signal(&mut self, of: &Observation) {
        match of.signal.code().and_then(|code| code.as_bytes().first_chunk::<2>()) {
            Some(code) => self.prefix(code, 2),
            None => of.signal.to_string().bytes().for_each(|byte| self.byte(byte)),
        }
    }

    #[inline(always)]
    fn flag(&mut self, value: bool) {
        self.prefix(if value { b"true " } else { b"false" }, 5 - usize::from(value));
    }

    /// Below 10⁸, as every range in metres and every lock time in milliseconds is.
    #[inline(always)]
    fn whole(&mut self, value: u32) {
        let (high, low) = (four_digits(value / 10_000), four_digits(value % 10_000));
        let digits = u64::from(u32::from_le_bytes(high)) | u64::from(u32::from_le_bytes(low)) << 32;
        let zeros = (digits ^ ASCII_ZEROS | 1 << 56).trailing_zeros() / 8;
        self.prefix(&(digits >> (8 * zeros)).to_le_bytes(), 8 - zeros as usize);
    }

    #[inline(always)]
    fn decimal(&mut self, value: f64) {
        let steps = (value.abs() * STEPS as f64 + 0.5) as i64 as u64;
        self.prefix(b"-", usize::from(value < 0.0));
        self.whole((steps / STEPS) as u32);
        self.byte(b'.');
        self.prefix(&four_digits((steps % STEPS) as u32), 4);
    }
}

/// Of a value below 10,000.
#[inline(always)]
fn four_digits(value: u32) -> [u8; 4] {
    static DIGITS: [[u8; 4]; 10_000] = {
        let (mut table, mut at) = ([[b'0'; 4]; 10_000], 0);
        while at < 4 * 10_000 {
            table[at / 4][3 - at % 4] += (at / 4 / 10_usize.pow(at as u32 % 4) % 10) as u8;
            at += 1;
        }
        table
    };
    DIGITS[value as usize]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_as_fmt_writes_them() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100_000 {
            let bound = 10_i64.pow(random.u32(0..=12));
            let value = random.i64(1 - bound..bound) as f64 / 1e4;
            let mut out = Vec::new();
            append(&mut out, |line| line.decimal(value));
            assert_eq!(String::from_utf8(out).unwrap(), format!("{value:.4}"));
        }
    }
}
