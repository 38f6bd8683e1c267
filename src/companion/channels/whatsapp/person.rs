//! The two kinds of id that a person has: a phone number, and a user id such as `US.1349120865`.

/// With `wa-` before it, an id must fit in a rider id.
const MAX_ID_CHARS: usize = 125;

pub fn is_phone_number(id: &str) -> bool {
    !id.is_empty() && id.chars().all(|character| character.is_ascii_digit())
}

/// Whether it can name a rider, and so go in a header.
pub fn is_usable_id(id: &str) -> bool {
    (1..=MAX_ID_CHARS).contains(&id.len())
        && id.chars().all(|character| character.is_ascii_graphic())
}

/// An operator may write a number as people do, and WhatsApp gives only its digits.
pub fn parse_listed_id(text: &str) -> Result<String, &'static str> {
    let text = text.trim();
    let digits = text.replace(['+', ' ', '-', '(', ')'], "");
    if is_phone_number(&digits) && !digits.starts_with('0') {
        return Ok(digits);
    }
    if text.starts_with(char::is_alphabetic) && text.contains('.') && is_usable_id(text) {
        return Ok(text.to_owned());
    }
    Err("give a number with its country's code, such as +44 7700 900123, or a user id, which the \
         bot tells anyone it refuses")
}
