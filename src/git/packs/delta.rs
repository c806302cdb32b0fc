//! Git's deltas, as `gitformat-pack` describes them: the base's size, the result's size, and then instructions.

/// Set in an instruction that copies from the base, and in each byte of a size but the last.
const HIGH_BIT: u8 = 0x80;
/// What a copy with a length of zero stands for.
const DEFAULT_COPY_BYTES: usize = 0x10000;

pub fn result_size(mut delta: &[u8]) -> Option<u64> {
    take_size(&mut delta)?;
    take_size(&mut delta)
}

/// Returns `None` if the delta is damaged, or if its result is longer than `most_bytes`.
pub fn apply(base: &[u8], mut delta: &[u8], most_bytes: usize) -> Option<Vec<u8>> {
    let base_size = take_size(&mut delta)?;
    let size = usize::try_from(take_size(&mut delta)?).ok()?;
    if base_size != base.len() as u64 || size > most_bytes {
        return None;
    }
    let mut result = Vec::with_capacity(size);
    while let Some(&instruction) = delta.split_off_first() {
        let part = match instruction {
            0 => return None,
            1..HIGH_BIT => delta.split_off(..usize::from(instruction))?,
            HIGH_BIT.. => {
                let start = take_number(&mut delta, instruction & 0b1111)?;
                let length = take_number(&mut delta, (instruction >> 4) & 0b111)?;
                base.get(start..)?.get(..if length == 0 { DEFAULT_COPY_BYTES } else { length })?
            }
        };
        if result.len() + part.len() > size {
            return None;
        }
        result.extend_from_slice(part);
    }
    if result.len() == size { Some(result) } else { None }
}

/// A size has seven bits in each byte, lowest first.
fn take_size(delta: &mut &[u8]) -> Option<u64> {
    let mut size = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let byte = *delta.split_off_first()?;
        size |= u64::from(byte & !HIGH_BIT) << shift;
        if byte & HIGH_BIT == 0 {
            return Some(size);
        }
    }
    None
}

/// The bits of `present` say which of a number's bytes are written, lowest first. The others are zero.
fn take_number(delta: &mut &[u8], present: u8) -> Option<usize> {
    let mut number = 0;
    for position in 0..4 {
        if present & (1 << position) != 0 {
            number |= usize::from(*delta.split_off_first()?) << (8 * position);
        }
    }
    Some(number)
}
