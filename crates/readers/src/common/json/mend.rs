//! Repairs strings that their writer did not escape. PyTorch's profiler copies Windows paths and raw memory into its
//! traces.

/// A value whose strings are valid.
pub(super) struct Mended {
    pub text: Vec<u8>,
    /// How many bytes of the input it stands for.
    pub length: usize,
}

pub(super) enum Unmendable {
    /// The value goes on past the bytes that were given.
    Unfinished,
    /// A string holds a line end, so a quote is missing or the text was wrapped.
    Broken,
}

/// Mends the object, array or string that `bytes` start with.
pub(super) fn value(bytes: &[u8]) -> Result<Mended, Unmendable> {
    let (mut text, mut length, mut depth) = (Vec::new(), 0, 0usize);
    loop {
        let byte = *bytes.get(length).ok_or(Unmendable::Unfinished)?;
        length += 1;
        match byte {
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if byte == b'"' {
            let content = string_content(&bytes[length..])?;
            text.extend(valid_string(content).bytes());
            length += content.len() + "\"".len();
        } else {
            text.push(byte);
        }
        if depth == 0 {
            return Ok(Mended { text, length });
        }
    }
}

/// The bytes of a string up to its closing quote. `bytes` start after the opening quote.
fn string_content(bytes: &[u8]) -> Result<&[u8], Unmendable> {
    let mut at = 0;
    loop {
        match bytes.get(at).ok_or(Unmendable::Unfinished)? {
            b'"' => return Ok(&bytes[..at]),
            b'\n' | b'\r' => return Err(Unmendable::Broken),
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

/// The content as a valid JSON string, with its quotes. One invalid escape shows that the writer escaped nothing, so
/// every backslash is then taken literally, even the `\n` in `C:\Users\nina`.
fn valid_string(content: &[u8]) -> String {
    let content = String::from_utf8_lossy(content);
    let quoted = format!("\"{content}\"");
    match serde_json::from_str::<String>(&quoted) {
        Ok(_) => quoted,
        Err(_) => serde_json::Value::from(content).to_string(),
    }
}
