//! The literals in the text of any language, found without parsing it.

const TRUTHS: &[&str] = &["true", "false", "True", "False"];
const NOTHINGS: &[&str] = &["", "null", "nil", "None", "NULL", "nullptr", "undefined"];

pub fn is_truth(literal: &str) -> bool {
    TRUTHS.contains(&literal)
}

pub fn is_nothing(literal: &str) -> bool {
    NOTHINGS.contains(&literal)
}

pub fn is_base_case(literal: &str) -> bool {
    is_truth(literal) || is_nothing(literal) || ["0", "1"].contains(&&*normal_form(literal))
}

pub fn is_number(literal: &str) -> bool {
    number(literal).is_some()
}

/// The size of a number, whatever its sign.
pub fn number(literal: &str) -> Option<f64> {
    if literal.starts_with(char::is_alphabetic) {
        return None;
    }
    let digits = literal.trim_start_matches('-').replace('_', "");
    if let Some(hexadecimal) = digits.strip_prefix("0x") {
        return u32::from_str_radix(hexadecimal, 16).ok().map(f64::from);
    }
    let end = digits.find(|character: char| !character.is_ascii_digit() && character != '.').unwrap_or(digits.len());
    let has_suffix = ["", "L", "l", "f", "F", "d", "D", "m", "M", "u", "n"].contains(&&digits[end..])
        || digits[end..].starts_with(['u', 'i', 'f']) && digits.ends_with(['8', '6', '2', '4', 'e']);
    if has_suffix { digits[..end].parse().ok() } else { None }
}

/// `17`, `17.0` and `17L` are one literal.
pub fn normal_form(literal: &str) -> String {
    number(literal).map_or_else(|| literal.into(), |value| value.to_string())
}

/// The numbers, strings and symbols of a line, in no order. The numbers inside its strings count too.
pub fn of_line(line: &str) -> Vec<String> {
    let mut literals = Vec::new();
    for quote in ['"', '\'', '`'] {
        literals.extend(line.split(quote).skip(1).step_by(2).map(normal_form));
    }
    for word in line.split(|character: char| !character.is_alphanumeric() && !"_.:".contains(character)) {
        if word.strip_prefix(':').is_some_and(|name| name.starts_with(char::is_alphabetic)) {
            literals.push(word.into());
        } else if let Some(number) = number(word.trim_end_matches([':', '.'])) {
            literals.push(number.to_string());
        }
    }
    literals
}
