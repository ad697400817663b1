//! PNG files, in and out. Samples are taken as they are, with no gamma or colour conversion.

use std::io::{self, Cursor, Write};

use bytes::Bytes;
use png::{BitDepth, ColorType, Compression};

use super::deferred::{Amount, Deferred, LEAST_BYTES, Source};
use super::grid::{Grid, Origin};
use super::numbers::{Numbers, room_for};
use super::value::Form;
use crate::Result;
use crate::diagnostic::{ensure, error};
use crate::format::Scalar;

/// 8192x8192 in RGBA.
const MOST_SAMPLES: u64 = 1 << 28;
/// Deflate gives at most 1032 bytes for one, and a byte expands to at most 8 pixels of 4 samples.
const MOST_SAMPLES_PER_BYTE: u64 = 1032 * 32;
/// Just over 1920x1080 in RGBA. A larger picture with noise in it would take seconds.
const MOST_SAMPLES_TO_COMPRESS_WELL: usize = 1 << 23;

fn damaged(cause: png::DecodingError) -> crate::Error {
    error!(Malformed, "not a whole PNG file: {cause}")
}

pub fn open(bytes: Bytes) -> Result<Form> {
    let reader = read_header(&bytes)?;
    let (width, height) = reader.info().size();
    if (reader.output_buffer_size().unwrap_or(0) as u64) < LEAST_BYTES / 2 {
        return read(&bytes).map(Form::Grid);
    }
    let amount = Amount::Pixels { width: width.into(), height: height.into() };
    Ok(Form::Deferred(Deferred::new(amount, Source::Picture(bytes.clone()))))
}

fn read_header(bytes: &[u8]) -> Result<png::Reader<Cursor<&[u8]>>> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let reader = decoder.read_info().map_err(damaged)?;
    let ((width, height), (colour, _)) = (reader.info().size(), reader.output_color_type());
    let samples = (u64::from(width) * u64::from(height)).saturating_mul(colour.samples() as u64);
    ensure!(
        samples <= MOST_SAMPLES,
        Limit,
        "a picture of {width}x{height} is past the limit of 2^28 samples"
    );
    ensure!(
        samples / MOST_SAMPLES_PER_BYTE <= bytes.len() as u64,
        Malformed,
        "the PNG file is too short for {width}x{height}"
    );
    Ok(reader)
}

pub fn read(bytes: &[u8]) -> Result<Grid> {
    let mut reader = read_header(bytes)?;
    let (colour, depth) = reader.output_color_type();
    let length = reader.output_buffer_size().unwrap_or(0);
    let mut pixels = room_for(length)?;
    pixels.resize(length, 0);
    let frame = reader.next_frame(&mut pixels).map_err(damaged)?;
    pixels.truncate(frame.buffer_size());
    let (scalar, white) =
        if depth == BitDepth::Sixteen { (Scalar::U16, u16::MAX) } else { (Scalar::U8, 255) };
    if scalar == Scalar::U16 {
        pixels.as_chunks_mut::<2>().0.iter_mut().for_each(|big_endian| big_endian.reverse());
    }
    let numbers = Numbers::Typed(scalar, pixels.into());
    let shape = vec![frame.height as usize, frame.width as usize, colour.samples()];
    Ok(Grid::new(numbers, shape, Origin::Picture { white }))
}

/// `samples` have 16 bits if it `is_deep`, or else 8, with `channels` to a pixel.
/// Two channels are written as red and green.
pub fn write(
    out: impl Write,
    [width, height]: [u32; 2],
    channels: usize,
    is_deep: bool,
    samples: &[u16],
) -> io::Result<()> {
    let mut encoder = png::Encoder::new(out, width, height);
    encoder.set_color([ColorType::Grayscale, ColorType::Rgb, ColorType::Rgb, ColorType::Rgba][channels - 1]);
    encoder.set_depth(if is_deep { BitDepth::Sixteen } else { BitDepth::Eight });
    if samples.len() > MOST_SAMPLES_TO_COMPRESS_WELL {
        encoder.set_compression(Compression::Fast);
    }
    let written = samples.len() / channels * if channels == 2 { 3 } else { channels };
    let mut bytes = room_for(written << u8::from(is_deep)).map_err(io::Error::other)?;
    for sample in
        samples.chunks(channels).flat_map(|pixel| pixel.iter().copied().chain((channels == 2).then_some(0)))
    {
        match is_deep {
            true => bytes.extend(sample.to_be_bytes()),
            false => bytes.push(sample as u8),
        }
    }
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&bytes)?;
    Ok(writer.finish()?)
}

/// Four bytes to a pixel. It is made to be looked at, so it is packed quickly and not well.
#[cfg(feature = "cli")]
pub fn write_rgba(out: impl Write, [width, height]: [u32; 2], bytes: &[u8]) -> io::Result<()> {
    let mut encoder = png::Encoder::new(out, width, height);
    encoder.set_color(ColorType::Rgba);
    encoder.set_compression(Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(bytes)?;
    Ok(writer.finish()?)
}
