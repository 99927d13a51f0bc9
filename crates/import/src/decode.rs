//! Bytes to text, for files as editors, PowerShell and Windows consoles save them.

use std::borrow::Cow;

/// Decodes UTF-8, UTF-16 or UTF-32, with or without a byte-order mark. Anything else is taken for Latin-1.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match bytes {
        [0xFF, 0xFE, 0, 0, rest @ ..] => utf32(rest, u32::from_le_bytes),
        [0, 0, 0xFE, 0xFF, rest @ ..] => utf32(rest, u32::from_be_bytes),
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ if mostly_zero(bytes, 1) => utf16(bytes, u16::from_le_bytes),
        _ if mostly_zero(bytes, 0) => utf16(bytes, u16::from_be_bytes),
        _ => match std::str::from_utf8(bytes) {
            Ok(text) => Cow::Borrowed(text),
            Err(_) => Cow::Owned(mixed(bytes)),
        },
    }
}

/// Whether every other byte is zero, as in UTF-16 text that is mostly ASCII.
fn mostly_zero(bytes: &[u8], parity: usize) -> bool {
    let sample = &bytes[..bytes.len().min(512)];
    let zeros = sample.iter().skip(parity).step_by(2).filter(|&&byte| byte == 0).count();
    zeros * 4 > sample.len()
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Cow<'static, str> {
    let units = bytes.as_chunks().0.iter().map(|&pair| unit(pair));
    char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Cow<'static, str> {
    bytes.as_chunks().0.iter().map(|&four| char::from_u32(unit(four)).unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

/// Keeps what is valid UTF-8, and reads the other bytes as Latin-1, so that a non-breaking space stays one.
fn mixed(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|&byte| match byte {
            0x91 | 0x92 => '\'',
            0x93 | 0x94 => '"',
            0x85 => '…',
            _ => char::from(byte),
        }));
    }
    text
}
