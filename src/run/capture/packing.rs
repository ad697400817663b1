//! Packs a resource's bytes for its file, where that saves much: zeros, a cleared target, or a result that differs
//! little from the first contents.
//!
//! A packed file is an LZ4 frame. That of a result holds its bytes XORed with those first contents.

use std::io::{self, Read, Write};

use bytes::Bytes;
use lz4_flex::frame::{FrameDecoder, FrameEncoder};

use crate::Result;
use crate::data::room_for;
use crate::diagnostic::{ensure, error};

/// A smaller file is not worth the loss of being plain.
const LEAST_BYTES: usize = 4096;
const PIECE_BYTES: usize = 1 << 20;

/// None if the plain bytes are about as short.
pub fn pack(bytes: &[u8], before: &[u8]) -> io::Result<Option<Vec<u8>>> {
    if bytes.len() < LEAST_BYTES {
        return Ok(None);
    }
    let (mut encoder, worthwhile) = (FrameEncoder::new(Vec::new()), bytes.len() - bytes.len() / 16);
    for (index, piece) in bytes.chunks(PIECE_BYTES).enumerate() {
        let mut changes = piece.to_vec();
        xor(&mut changes, before.get(index * PIECE_BYTES..).unwrap_or_default());
        encoder.write_all(&changes)?;
    }
    Ok(Some(encoder.finish()?).filter(|packed| packed.len() < worthwhile))
}

pub fn unpack(packed: &[u8], size: u64, before: &[u8]) -> Result<Bytes> {
    let mut bytes: Vec<u8> = room_for(size as usize + 1)?;
    let read = FrameDecoder::new(packed).take(size + 1).read_to_end(&mut bytes);
    read.map_err(|cause| error!(Malformed, "it is no whole LZ4 frame: {cause}"))?;
    ensure!(bytes.len() as u64 == size, Malformed, "it does not unpack to {size} bytes");
    xor(&mut bytes, before);
    Ok(bytes.into())
}

fn xor(bytes: &mut [u8], other: &[u8]) {
    bytes.iter_mut().zip(other).for_each(|(byte, other)| *byte ^= other);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn noise_stays_plain_and_a_small_change_to_it_takes_little() {
        let mut random = fastrand::Rng::with_seed(1);
        let before = Vec::from_iter(std::iter::repeat_with(|| random.u8(..)).take(3 << 20));
        assert!(pack(&before, &[]).unwrap().is_none());
        let mut after = before.clone();
        after[(2 << 20) + 5] ^= 1;
        let packed = pack(&after, &before).unwrap().unwrap();
        assert!(packed.len() < before.len() / 100);
        assert!(unpack(&packed, 3 << 20, &before).unwrap() == after);
        assert!(
            unpack(&packed, 3 << 19, &before).is_err()
                && unpack(&packed[..packed.len() / 2], 3 << 20, &before).is_err()
        );
    }
}
