//! Digits, eight at a time in one register.
//!
//! Each write copies a fixed number of bytes and then cuts the excess: that compiles to one store,
//! where a copy of variable length calls `memcpy`.

pub const ASCII_ZEROS: u64 = 0x3030_3030_3030_3030;
pub const EIGHT_DIGITS: u64 = 100_000_000;

pub const POWERS_OF_TEN: [u64; 20] = {
    let mut powers = [1; 20];
    let mut index = 1;
    while index < 20 {
        powers[index] = powers[index - 1] * 10;
        index += 1;
    }
    powers
};

pub trait Sink {
    /// Appends the first `length` of `bytes`.
    fn push_prefix<const N: usize>(&mut self, bytes: &[u8; N], length: usize);
}

impl Sink for Vec<u8> {
    #[inline(always)]
    fn push_prefix<const N: usize>(&mut self, bytes: &[u8; N], length: usize) {
        let end = self.len() + length;
        self.extend_from_slice(bytes);
        self.truncate(end);
    }
}

/// The most text that a window holds, and the longest copy.
pub const WINDOW: usize = 128;
pub const LONGEST_COPY: usize = 32;

/// Room that is known to be enough. Unlike a `Vec`'s length, `used` can stay in a register.
pub struct Window<'a> {
    room: &'a mut [u8; WINDOW + LONGEST_COPY],
    used: usize,
}

impl Window<'_> {
    /// Appends what `write` gives, which is less than [`WINDOW`] bytes, or else nothing.
    #[inline(always)]
    pub fn append(out: &mut Vec<u8>, write: impl FnOnce(Window) -> Option<usize>) -> Option<()> {
        let start = out.len();
        out.extend_from_slice(&[0; WINDOW + LONGEST_COPY]);
        let used = write(Window { room: out.last_chunk_mut()?, used: 0 });
        out.truncate(start + used.unwrap_or(0));
        used.map(drop)
    }

    #[cfg(feature = "cli")]
    #[inline(always)]
    pub fn push(&mut self, bytes: &[u8]) {
        self.room[self.used..][..bytes.len()].copy_from_slice(bytes);
        self.used += bytes.len();
    }

    /// What `write` is to give.
    #[inline(always)]
    pub fn finish(self) -> usize {
        self.used
    }
}

impl Sink for Window<'_> {
    #[inline(always)]
    fn push_prefix<const N: usize>(&mut self, bytes: &[u8; N], length: usize) {
        debug_assert!(self.used + length < WINDOW);
        // The remainder changes nothing, and spares the test of the bounds.
        self.room[self.used % WINDOW..][..N].copy_from_slice(bytes);
        self.used += length;
    }
}

/// The digits of each value below 10^4, one a byte, the most significant in the lowest.
static FOUR_DIGITS: [u32; 10_000] = {
    let mut all = [0; 10_000];
    let mut value = 0;
    while value < 10_000 {
        let digits = [value / 1000, value / 100 % 10, value / 10 % 10, value % 10];
        all[value as usize] = digits[0] | digits[1] << 8 | digits[2] << 16 | digits[3] << 24;
        value += 1;
    }
    all
};

/// By a value's highest bit: what carries the count of its digits into the upper half of their sum.
static DIGIT_COUNTS: [u64; 32] = {
    let mut all = [0; 32];
    let mut bit = 0;
    while bit < 32 {
        let fewest = (1u32 << bit).ilog10() as u64 + 1;
        all[bit] = ((fewest + 1) << 32) - POWERS_OF_TEN[fewest as usize];
        bit += 1;
    }
    all
};

/// One digit a byte, the most significant in the lowest, for a value below 10^8.
#[inline(always)]
pub fn spread_decimal(value: u64) -> u64 {
    spread_fours(value as u32 / 10_000, value as u32 % 10_000)
}

/// The same, for its two halves.
#[inline(always)]
pub fn spread_fours(high: u32, low: u32) -> u64 {
    u64::from(FOUR_DIGITS[high as usize]) | u64::from(FOUR_DIGITS[low as usize]) << 32
}

/// Up to eight characters, the first in the lowest byte.
#[derive(Clone, Copy)]
pub struct Characters {
    bytes: u64,
    pub length: usize,
}

impl Characters {
    /// The last `length` (1 to 8) of eight.
    #[inline(always)]
    fn last(eight: u64, length: usize) -> Self {
        Self { bytes: eight >> (64 - 8 * length), length }
    }

    /// Of a value below 10^8, with no leading zero.
    #[inline(always)]
    pub fn decimal(value: u64) -> Self {
        // The length comes from the value, not from its digits, so the next write need not wait for them.
        let length = ((value + DIGIT_COUNTS[(value as u32 | 1).ilog2() as usize]) >> 32) as usize;
        Self::last(spread_decimal(value) | ASCII_ZEROS, length)
    }

    /// With at least `least` digits, from 1 to 8.
    #[inline(always)]
    pub fn hex(value: u32, least: usize, upper: bool) -> Self {
        let mut spread = u64::from(value);
        spread = (spread | spread << 16) & 0x0000_ffff_0000_ffff;
        spread = (spread | spread << 8) & 0x00ff_00ff_00ff_00ff;
        spread = ((spread | spread << 4) & 0x0f0f_0f0f_0f0f_0f0f).swap_bytes();
        let letters = ((spread + 0x0606_0606_0606_0606) >> 4) & 0x0101_0101_0101_0101;
        let all = spread + ASCII_ZEROS + letters * if upper { 7 } else { 39 };
        let length = least.max((value | 1).ilog2() as usize / 4 + 1);
        Self::last(all, length)
    }

    #[inline(always)]
    pub fn push(self, out: &mut impl Sink) {
        out.push_prefix(&self.bytes.to_le_bytes(), self.length);
    }
}

#[inline(always)]
pub fn push_decimal(out: &mut impl Sink, value: u64) {
    if value < EIGHT_DIGITS {
        return Characters::decimal(value).push(out);
    }
    let high = value / EIGHT_DIGITS;
    if high < EIGHT_DIGITS {
        Characters::decimal(high).push(out);
    } else {
        Characters::decimal(high / EIGHT_DIGITS).push(out);
        push_padded_decimal(out, high % EIGHT_DIGITS, 8);
    }
    push_padded_decimal(out, value % EIGHT_DIGITS, 8);
}

/// Exactly `count` digits, 1 to 24, of a value below `10^count`.
#[inline(always)]
pub fn push_padded_decimal(out: &mut impl Sink, value: u64, count: usize) {
    let mut push =
        |group: u64, count: usize| Characters::last(spread_decimal(group) | ASCII_ZEROS, count).push(out);
    if count <= 8 {
        return push(value, count);
    }
    if count > 16 {
        push(value / EIGHT_DIGITS / EIGHT_DIGITS, count - 16);
    }
    push(value / EIGHT_DIGITS % EIGHT_DIGITS, (count - 8).min(8));
    push(value % EIGHT_DIGITS, 8);
}

pub fn push_hex(out: &mut impl Sink, value: u64, upper: bool) {
    let high = (value >> 32) as u32;
    if high != 0 {
        Characters::hex(high, 1, upper).push(out);
    }
    Characters::hex(value as u32, if high != 0 { 8 } else { 1 }, upper).push(out);
}
