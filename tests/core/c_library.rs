//! The format language against glibc's `snprintf`, over seeded random directives and edge values.
#![cfg(all(target_os = "linux", target_env = "gnu"))]

use std::ffi::{CStr, CString};

use fastrand::Rng;

use crate::{log, registry, texts};

macro_rules! snprintf {
    ($format:expr, $($value:expr),*) => {{
        let (mut text, format) = ([0u8; 2048], CString::new($format).unwrap());
        // SAFETY: the buffer's length is passed, and the values suit the format.
        unsafe { libc::snprintf(text.as_mut_ptr().cast(), text.len(), format.as_ptr(), $($value),*) };
        CStr::from_bytes_until_nul(&text).unwrap().to_string_lossy().into_owned()
    }};
}

/// Flags, width and precision. A third are bare or nearly so, since those have paths of their own.
fn modifiers(rng: &mut Rng) -> String {
    if rng.u8(..3) == 0 {
        return rng.choice(["", "", "", "08", "02", "09", ".1", ".2", ".3", ".8", ".9"]).unwrap().to_owned();
    }
    let flags: String = "-+ #0".chars().filter(|_| rng.u8(..4) == 0).collect();
    let width = if rng.bool() { rng.u8(1..30).to_string() } else { String::new() };
    let precision = match rng.u8(..8) {
        0..3 => String::new(),
        3 => ".".to_owned(),
        4 => format!(".{}", rng.u16(..400)),
        _ => format!(".{}", rng.u8(..21)),
    };
    format!("{flags}{width}{precision}")
}

fn rendered(format: &str, ty: &str, size: u32, values: &[u64]) -> Vec<String> {
    let record =
        |&bits: &u64| [1, bits as u32, (bits >> 32) as u32].into_iter().take(1 + size.div_ceil(4) as usize);
    let (formats, bytes) =
        (registry(&[(format, &[(ty, size)])]), log(&values.iter().flat_map(record).collect::<Vec<_>>()));
    texts(&vkprintf::buffer::decode(&bytes, &formats).unwrap())
}

fn some_float(rng: &mut Rng) -> f64 {
    let edges = [
        0.0,
        f64::INFINITY,
        f64::NAN,
        f64::MAX,
        f64::MIN_POSITIVE,
        5e-324,
        1e-45,
        3.4028234e38,
        999_999.5,
        0.5,
        8_388_607.5,
        99_999_992.0,
        1e8,
    ];
    let power_of_ten = 10f64.powi(rng.i32(-25..25));
    let magnitude = match rng.u8(..8) {
        0 => rng.choice(edges).unwrap(),
        1 => f64::from_bits(rng.u64(..)),
        2 => f32::from_bits(rng.u32(..)).into(),
        // Ties at some decimal place.
        3 => f64::from(rng.u32(..100_000)) / f64::from(1 << rng.u8(..12)),
        4 => f64::from_bits(power_of_ten.to_bits().wrapping_add_signed(rng.i64(-2..=2))),
        5 => power_of_ten * (1.0 - 5.0 * 10f64.powi(-rng.i32(2..12))),
        _ => rng.f64() * power_of_ten,
    };
    if rng.bool() { magnitude } else { -magnitude }
}

/// glibc loses zeros under `%#g` when rounding carries into an exponent, so C99's own definition
/// of `%g` by `%e` and `%f` stands in for it.
fn as_c99(modifiers: &str, conversion: char, value: f64) -> String {
    if !(modifiers.contains('#') && conversion.eq_ignore_ascii_case(&'g') && value.is_finite()) {
        return format!("%{modifiers}{conversion}");
    }
    let (before, precision) = modifiers
        .split_once('.')
        .map_or((modifiers, 6), |(before, digits)| (before, digits.parse().unwrap_or(0)));
    let significant: i32 = precision.max(1);
    let exponent: i32 = snprintf!("%.*e", significant - 1, value).split_once('e').unwrap().1.parse().unwrap();
    match (-4..significant).contains(&exponent) {
        true => format!("%{before}.{}f", significant - 1 - exponent),
        false => format!("%{before}.{}{}", significant - 1, if conversion == 'g' { 'e' } else { 'E' }),
    }
}

#[test]
fn floats_match_snprintf() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..12_000 {
        let (modifiers, conversion) =
            (modifiers(rng), rng.choice("fffFeEgGaA".chars().collect::<Vec<_>>()).unwrap());
        let (ty, size) = rng.choice([("f16", 2), ("f32", 4), ("f32", 4), ("f64", 8)]).unwrap();
        let narrow = |value: f64| match size {
            2 => (half::f16::from_f64(value).to_f64(), half::f16::from_f64(value).to_bits().into()),
            4 => ((value as f32).into(), (value as f32).to_bits().into()),
            _ => (value, value.to_bits()),
        };
        let (values, bits): (Vec<f64>, Vec<u64>) = (0..40).map(|_| narrow(some_float(rng))).unzip();
        let format = format!("%{modifiers}{conversion}");
        for (value, ours) in values.into_iter().zip(rendered(&format, ty, size, &bits)) {
            assert_eq!(
                ours,
                snprintf!(as_c99(&modifiers, conversion, value), value),
                "{format} of the {ty} {value:e}"
            );
        }
    }
}

#[test]
fn integers_match_snprintf() {
    let rng = &mut Rng::with_seed(2);
    for _ in 0..12_000 {
        let (modifiers, conversion) = (modifiers(rng), rng.choice(['d', 'i', 'u', 'o', 'x', 'X']).unwrap());
        let (signed, bits) = (rng.bool(), rng.choice([8, 16, 32, 32, 64]).unwrap());
        let length = rng.choice(["", "", "", "hh", "h", "l", "ll", "j", "z"]).unwrap();
        let mask = u64::MAX >> (64 - bits);
        let mut values = vec![0, 1, mask, mask / 2, mask / 2 + 1];
        values.extend((0..20).map(|_| {
            [rng.u64(..) >> rng.u8(..64), 10u64.pow(rng.u32(..20)) - rng.u64(..2)][rng.usize(..2)] & mask
        }));

        let (format, ty) = (
            format!("%{modifiers}{length}{conversion}"),
            format!("{}{bits}", if signed { 'i' } else { 'u' }),
        );
        for (&value, ours) in values.iter().zip(rendered(&format, &ty, bits / 8, &values)) {
            // The type decides how much is read, and only a signed conversion extends a small one's sign.
            let extends = signed && "di".contains(conversion);
            let promoted =
                if extends { ((value << (64 - bits)) as i64 >> (64 - bits)) as u64 } else { value };
            let length = if length.starts_with('h') {
                length
            } else if bits == 64 {
                "ll"
            } else {
                ""
            };
            assert_eq!(
                ours,
                snprintf!(format!("%{modifiers}{length}{conversion}"), promoted),
                "{format} of the {ty} {value:#x}"
            );
        }
    }
}

#[test]
fn characters_and_stars_match_snprintf() {
    let formats = registry(&[(
        "[%*.*f] [%-*c] [%5c]",
        &[("i32", 4), ("i32", 4), ("f32", 4), ("i32", 4), ("i32", 4), ("i32", 4)],
    )]);
    for (width, precision) in (-12..12).flat_map(|width| (-2..9).map(move |precision| (width, precision))) {
        let bytes = log(&[1, width as u32, precision as u32, 2.375f32.to_bits(), width as u32, 65, 126]);
        let expected = snprintf!("[%*.*f] [%-*c] [%5c]", width, precision, 2.375, width, 65, 126);
        assert_eq!(texts(&vkprintf::buffer::decode(&bytes, &formats).unwrap()), [expected]);
    }
}

#[test]
fn a_star_is_clamped_to_the_limit() {
    let (formats, bytes) = (
        registry(&[("%*d", &[("i32", 4), ("i32", 4)])]),
        log(&[1, i32::MAX as u32, 7, 1, i32::MIN as u32, 7]),
    );
    assert_eq!(
        texts(&vkprintf::buffer::decode(&bytes, &formats).unwrap()),
        [format!("{:>4096}", 7), format!("{:<4096}", 7)]
    );
}
