//! A data file's bytes as text. Unlike a shader it may be large, so it is copied only to change its encoding.

use encoding_rs::{Encoding, UTF_8};

use super::numbers::out_of_memory;
use crate::Result;
use crate::text::Text;

/// A line ends in a newline, which a carriage return may stand before.
pub fn in_place(mut bytes: Vec<u8>) -> Result<Text> {
    let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
    bytes.drain(..mark);
    let mut is_lossy = false;
    if encoding != UTF_8 || Encoding::utf8_valid_up_to(&bytes) < bytes.len() {
        let (mut decoder, mut content) = (encoding.new_decoder_without_bom_handling(), String::new());
        // The decoder touches all the room that it is given, so it gets a piece at a time.
        let (mut piece, mut rest) = ("\0".repeat(1 << 16), &bytes[..]);
        loop {
            let (result, read, written, has_replaced) = decoder.decode_to_str(rest, &mut piece, true);
            content.try_reserve(written).map_err(|_| out_of_memory())?;
            content.push_str(&piece[..written]);
            (rest, is_lossy) = (&rest[read..], is_lossy || has_replaced);
            if result == encoding_rs::CoderResult::InputEmpty {
                break;
            }
        }
        bytes = content.into_bytes();
    }
    let mut from = 0;
    while let Some(found) = memchr::memchr(b'\r', &bytes[from..]) {
        from += found + 1;
        if bytes.get(from) != Some(&b'\n') {
            bytes[from - 1] = b'\n';
        }
    }
    Ok(Text { content: String::from_utf8(bytes).expect("it has been checked or decoded"), is_lossy })
}
